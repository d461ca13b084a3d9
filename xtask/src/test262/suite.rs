//! A test262 checkout: which tests it has, what each asks for, and which are left out.

use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::{env, fs};
use yaml_rust2::{Yaml, YamlLoader};

const LEFT_OUT_FEATURES: [&str; 1] = ["tail-call-optimization"];
/// The suite still lists these as proposals, but Node has them.
const SHIPPED_PROPOSALS: [&str; 4] =
    ["Intl.Era-monthcode", "Intl.Locale-info", "Intl.NumberFormat-v3", "legacy-regexp"];

pub struct Suite {
    root: PathBuf,
    left_out_proposals: Vec<String>,
}

/// The error that a negative test must end in.
pub struct Negative {
    pub phase: String,
    pub name: String,
}

pub struct Test {
    pub file: PathBuf,
    pub source: String,
    pub includes: Vec<String>,
    pub negative: Option<Negative>,
    flags: Vec<String>,
    features: Vec<String>,
}

impl Test {
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }
}

/// A test's top folder, or the `Temporal` folder in that.
pub fn folder_of(path: &str) -> &str {
    path.find("/Temporal/").map_or_else(|| path.split('/').next().unwrap_or(path), |at| &path[..at + "/Temporal".len()])
}

impl Suite {
    pub fn open(with_proposals: bool) -> Result<Suite> {
        let default = || env::home_dir().map(|home| home.join(".cache/test262"));
        let root = env::var_os("TEST262_DIR").map(PathBuf::from).or_else(default).context("TEST262_DIR is not set")?;
        ensure!(root.join("harness").is_dir(), "no checkout of tc39/test262 in {}; set TEST262_DIR", root.display());
        let features = fs::read_to_string(root.join("features.txt")).context("reading features.txt")?;
        let proposals = features.lines().take_while(|line| !with_proposals && !line.starts_with("## Standard"));
        let names = proposals.filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Ok(Suite {
            left_out_proposals: names.filter(|name| !SHIPPED_PROPOSALS.contains(name)).map(String::from).collect(),
            root,
        })
    }

    /// Every test's path below `test/`, in order.
    pub fn paths(&self) -> Result<Vec<String>> {
        let tests = self.root.join("test");
        let mut paths = Vec::new();
        for entry in walkdir::WalkDir::new(&tests).sort_by_file_name() {
            let path = entry?.path().strip_prefix(&tests)?.to_string_lossy().into_owned();
            if path.ends_with(".js") && !path.contains("_FIXTURE") {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    pub fn harness(&self, name: &str) -> Result<String> {
        fs::read_to_string(self.root.join("harness").join(name)).with_context(|| format!("reading {name}"))
    }

    pub fn read(&self, path: &str) -> Result<Test> {
        let file = self.root.join("test").join(path).canonicalize()?;
        let source = fs::read_to_string(&file)?;
        let header = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let documents = YamlLoader::load_from_str(header.context("no front matter")?.0)?;
        let header = documents.first().context("empty front matter")?;
        let text = |item: &Yaml| item.as_str().map(String::from);
        let list = |key: &str| header[key].as_vec().into_iter().flatten().filter_map(text).collect();
        let negative = text(&header["negative"]["phase"]).zip(text(&header["negative"]["type"]));
        Ok(Test {
            includes: list("includes"),
            flags: list("flags"),
            features: list("features"),
            negative: negative.map(|(phase, name)| Negative { phase, name }),
            file,
            source,
        })
    }

    pub fn reason_to_leave_out(&self, test: &Test) -> Option<&'static str> {
        if test.features.iter().any(|feature| self.left_out_proposals.contains(feature)) {
            return Some("proposals");
        }
        LEFT_OUT_FEATURES.into_iter().find(|&name| test.features.iter().any(|feature| feature == name))
    }
}
