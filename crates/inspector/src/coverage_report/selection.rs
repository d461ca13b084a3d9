//! Which files a report is about.

use std::path::Path;

/// What `--test` runs by default.
const TEST_FILES: [&str; 4] = ["**/test/**", "**/test.*", "**/test-*", "**/*[._-]test.*"];

/// A pattern is a glob for the path from the project's folder, or for the absolute path.
pub struct Selection {
    /// With none, every file is included.
    pub include: Vec<String>,
    /// With none, test files are left out.
    pub exclude: Vec<String>,
    pub with_node_modules: bool,
}

/// The project at `base` may itself be in a `node_modules`.
pub(super) fn is_in_package(path: &Path, base: &Path) -> bool {
    path.strip_prefix(base).unwrap_or(path).iter().any(|part| part == "node_modules")
}

fn is_test_file(name: &Path, is_in_project: bool) -> bool {
    // A folder named `test` above the project says nothing about a file.
    let name = if is_in_project { name.as_os_str() } else { name.file_name().unwrap_or_default() };
    TEST_FILES.iter().any(|pattern| fast_glob::glob_match(pattern, name.as_encoded_bytes()))
}

impl Selection {
    pub(super) fn has(&self, path: &Path, base: &Path) -> bool {
        let name = path.strip_prefix(base).unwrap_or(path);
        let fits = |pattern: &String| {
            let pattern = pattern.trim_start_matches("./");
            [name, path].iter().any(|form| fast_glob::glob_match(pattern, form.as_os_str().as_encoded_bytes()))
        };
        let is_excluded =
            if self.exclude.is_empty() { is_test_file(name, name != path) } else { self.exclude.iter().any(fits) };
        let is_included = self.include.is_empty() || self.include.iter().any(fits);
        is_included && !is_excluded && (self.with_node_modules || !is_in_package(path, base))
    }
}
