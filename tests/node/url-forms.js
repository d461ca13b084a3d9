// Request targets in `url.parse`, and paths of other systems.

const assert = require("node:assert/strict");
const { win32 } = require("node:path");
const url = require("node:url");

process.noDeprecation = true;
for (const [target, path] of [
  ["/books/o'neil", "/books/o'neil"], ['/find?filter={"n":1}', '/find?filter={"n":1}'], ["/a|b#top", "/a%7Cb"], ["/a|b c", "/a%7Cb%20c"], ["\0 /a\n", "/a"],
]) {
  assert.equal(url.parse(target).path, path);
}

const WINDOWS = { windows: true };
for (const [path, href] of [["C:\\a b\\", "file:///C:/a%20b/"], ["\\\\server\\share\\#", "file://server/share/%23"]]) {
  assert.deepEqual([url.pathToFileURL(path, WINDOWS).href, url.fileURLToPath(href, WINDOWS)], [href, path]);
}
for (const href of ["file:///a", "file:///C:/a%5Cb"]) assert.throws(() => url.fileURLToPath(href, WINDOWS), { code: "ERR_INVALID_FILE_URL_PATH" });
assert.deepEqual(url.fileURLToPathBuffer("file:///%ff"), Buffer.of(0x2f, 0xff));

assert.equal(win32.normalize("upload/../C:/Windows"), ".\\C:\\Windows", "a relative path stays relative");
assert.equal(win32.resolve("\\\\.\\PHYSICALDRIVE0"), "\\\\.\\PHYSICALDRIVE0");
assert.equal(win32.relative("\\\\server\\one", "\\\\server\\two"), "..\\two");
