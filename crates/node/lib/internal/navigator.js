// The global `navigator`.

class Navigator {
  get hardwareConcurrency() {
    return binding("os").parallelism();
  }

  get language() {
    const { LC_ALL, LC_MESSAGES, LANG } = process.env;
    return /^[a-z]{2,3}(?:_[A-Z]{2})?\b/.exec(LC_ALL || LC_MESSAGES || LANG || "")?.[0].replace("_", "-") ?? "en-US";
  }

  get languages() {
    return Object.freeze([this.language]);
  }

  get locks() {
    return require("internal/worker/locks").locks;
  }

  get platform() {
    return process.platform === "darwin" ? "MacIntel" : `${require("os").type()} ${require("os").machine()}`;
  }

  /** Packages test this to learn that Node's modules are there. */
  get userAgent() {
    return `Node.js/${parseInt(process.versions.node)}`;
  }
}

module.exports = { navigator: new Navigator() };
