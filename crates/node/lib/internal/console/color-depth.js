// How many colours a terminal has, going by the environment.

const FORCED = { __proto__: null, "": 4, 1: 4, true: 4, 2: 8, 3: 24 };

/** In bits: 1, 4, 8 or 24. */
function getColorDepth(env = process.env) {
  if (env.FORCE_COLOR !== undefined) return FORCED[env.FORCE_COLOR] ?? 1;
  const term = env.TERM?.toLowerCase() ?? "";
  if (env.NODE_DISABLE_COLORS || env.NO_COLOR || term === "dumb") return 1;
  if (env.TMUX) return 24;
  if (env.CI !== undefined) {
    if (env.GITHUB_ACTIONS || env.GITEA_ACTIONS || env.CIRCLECI) return 24;
    return env.GITLAB_CI || env.TRAVIS || env.BUILDKITE || env.APPVEYOR || env.DRONE ? 8 : 1;
  }
  if (env.COLORTERM === "truecolor" || env.COLORTERM === "24bit" || /truecolor|kitty/.test(term) || env.TERM_PROGRAM === "iTerm.app") return 24;
  if (term.startsWith("xterm-256") || env.TERM_PROGRAM === "Apple_Terminal") return 8;
  return env.COLORTERM || /ansi|color|linux|^(con|cygwin|putty|rxvt|screen|tmux|vt[12]|xterm)/.test(term) ? 4 : 1;
}

/** Whether what is written to a stream should have colours. */
function showsColors(stream) {
  if (process.env.FORCE_COLOR !== undefined) return getColorDepth() > 2;
  return Boolean(stream?.isTTY) && (stream.getColorDepth?.() ?? 4) > 2;
}

module.exports = { getColorDepth, showsColors };
