//! The automatic cache: a program's code, compiled ahead, for its later runs.
//!
//! Running a program ahead of time would freeze its state. Compiling it ahead is sound, and has most of the gain:
//!
//! ```text
//! first run     compiles as it goes, and appends a profile to the journal        names and positions, none of its data
//! second run    has a thread build the image, in a runtime that runs nothing     from the profile and the files on disk
//! later runs    map the image over the boot snapshot, and start at the first line
//! ```
//!
//! An entry belongs to the script that the process was started with, and serves the process's workers too. It is a *journal*
//! (`journal.rs`) and an *image* (`image.rs`) in a private folder (`folder.rs`). Nothing in it can go stale: the engine takes a
//! prepared script only for the same source, and a file is left unread only while its *stamp* (`stamp.rs`) is the same.
//!
//! A run that misses the image appends a profile again. The image is rebuilt once those misses have cost about as much as a build,
//! so a loop of edits and runs does not build each time.
//!
//! WebAssembly's machine code has files of its own (`wasm.rs`).
//!
//! Every failure here costs only time, and is ignored.

pub(crate) mod folder;
pub(crate) mod image;
mod journal;
mod stamp;
pub(crate) mod wasm;

use crate::{Launcher, Node};
use folder::{Folder, OpenFolder};
use glowplug::{CodeProfile, Context, Options, Snapshot};
use journal::{Journal, Record, Seal};
use stamp::Stamp;
use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use twox_hash::XxHash3_64;

/// A run that compiles less than a source of this length is not worth recording.
const LEAST_WORK: u64 = 32 << 10;
/// How long a process that has finished waits for its build. It doubles with each build that was given up.
const PATIENCE: Duration = Duration::from_millis(40);
/// The front end recurses as deeply as a script nests.
const BUILDER_STACK_SIZE: usize = 8 << 20;
const BUILDER_STACK_MARGIN: usize = 1 << 20;
/// The program comes first on a busy machine.
const BUILDER_NICENESS: i32 = 10;
/// One in this many new entries sweeps the folder, which bounds the journals of programs that never run again.
const ENTRIES_PER_SWEEP: u64 = 256;

/// Names a folder for the journals of a run that trains an executable.
pub(crate) const TRAINING_VARIABLE: &str = "GLOWPLUG_TRAINING";

/// A process's entry in the cache.
pub struct Cache {
    key: u64,
    base: Snapshot<'static>,
    /// Where the entry is looked for when a process starts.
    home: Folder,
    /// Where the program has asked for it to be.
    chosen: OnceLock<Folder>,
    /// The image that this process's runtimes start from, if any.
    image: Option<(Folder, Stamp)>,
    /// Set if this process is to build the next image.
    due: Option<Due>,
    /// It is disconnected when the build ends.
    build: Mutex<Option<Receiver<()>>>,
    is_training: bool,
}

struct Due {
    folder: Folder,
    attempts: u32,
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder that the environment chooses.
pub(crate) fn usual_folder() -> Option<Folder> {
    if let Some(chosen) = variable("NODE_COMPILE_CACHE") {
        return Some(Folder::within(&std::path::absolute(chosen).ok()?));
    }
    let is_absolute = |path: &PathBuf| path.is_absolute();
    let caches = variable("XDG_CACHE_HOME")
        .filter(is_absolute)
        .or_else(|| Some(variable("HOME").filter(is_absolute)?.join(".cache")));
    Some(Folder(caches?.join("glowplug")))
}

/// The same, unless the environment turns the cache off.
fn enabled_folder() -> Option<Folder> {
    env::var_os("NODE_DISABLE_COMPILE_CACHE").map_or_else(usual_folder, |_| None)
}

/// Removes every entry, and gives the folder and the bytes that were freed.
pub fn clear_cache() -> io::Result<(PathBuf, u64)> {
    let folder = usual_folder().ok_or_else(|| io::Error::other("neither XDG_CACHE_HOME nor HOME is set"))?;
    match folder.open().and_then(|open| open.sweep(0)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok((folder.0, 0)),
        swept => Ok((folder.0, swept?)),
    }
}

impl Cache {
    /// For the program with this entry script, or else for code that is given in the working folder. `None` if it is turned off.
    pub fn find(entry: Option<&str>, base: Snapshot<'static>) -> Option<Cache> {
        let training = variable(TRAINING_VARIABLE).map(Folder);
        let is_training = training.is_some();
        let home = training.or_else(enabled_folder)?;
        let entry = std::path::absolute(entry.unwrap_or(".")).ok()?;
        let key = XxHash3_64::oneshot_with_seed(Node::build_id(), entry.as_os_str().as_encoded_bytes());
        let (chosen, build) = Default::default();
        let mut cache = Cache { key, base, home, chosen, image: None, due: None, build, is_training };
        if !is_training && cache.home.has_journal(key) {
            cache.read_journal();
        }
        Some(cache)
    }

    #[inline(never)]
    fn read_journal(&mut self) -> Option<()> {
        let (mut folder, mut open) = (self.home.clone(), self.home.open().ok()?);
        let mut journal = Journal::read(&open, self.key).ok()?;
        if let Some(chosen) = journal.moved_to() {
            open = chosen.open().ok()?;
            (folder, journal) = (chosen, Journal::read(&open, self.key).ok()?);
        }
        let seal = self.check(&open, &journal);
        self.due =
            journal.is_build_due(seal.as_ref()).then(|| Due { folder: folder.clone(), attempts: journal.attempts() });
        self.image = seal.map(|seal| (folder, seal.stamp));
        Some(())
    }

    /// Gives the image's seal if it is whole. It is read in full only if it may have changed since it was last seen to be.
    fn check(&self, folder: &OpenFolder, journal: &Journal) -> Option<Seal> {
        let (seal, file) = (journal.seal()?, folder.read(self.key, folder::IMAGE).ok()?);
        let present = Seal::of(&file, seal.cost).ok()?;
        if present != *seal || present.boot.is_none() {
            Node::verify_snapshot(self.with_image(&file)).ok()?;
        }
        if present != *seal {
            let _ = journal::append(folder, self.key, &Record::Sealed(present.clone()));
        }
        Some(present)
    }

    fn with_image<'a>(&self, file: &'a File) -> Snapshot<'a> {
        #[allow(unsafe_code)]
        // SAFETY: only this user can reach the folder, images are never written in place, and no runtime starts from one that has
        // not passed its checksum.
        self.base.with_overlay(unsafe { Snapshot::from_file(file, 0) })
    }

    fn start_from_image(&self, options: Options, folder: &OpenFolder, stamp: Stamp) -> Option<Node> {
        let file = folder.read(self.key, folder::IMAGE).ok()?;
        // Another process may have replaced it since it was checked.
        let is_same = Stamp::of(&file.metadata().ok()?) == stamp;
        is_same.then(|| Node::from_snapshot(options, self.with_image(&file)).ok())?
    }

    pub(crate) fn boot(&self, options: Options) -> Result<Node, crate::Failure> {
        let hot = self
            .image
            .as_ref()
            .and_then(|(folder, stamp)| self.start_from_image(options, &folder.open().ok()?, *stamp));
        Ok(hot.map_or_else(|| Node::from_snapshot(options, self.base), Ok)?)
    }

    pub(crate) fn of(cx: &mut Context) -> Option<&'static Cache> {
        cx.state::<Launcher>().cache
    }

    /// For each runtime, before its program runs. A build covers what this process would record.
    pub(crate) fn attach(&self, cx: &mut Context) {
        if self.due.is_none() {
            cx.record_code();
        }
    }

    pub(crate) fn folder(&self) -> &Folder {
        self.chosen.get().unwrap_or(&self.home)
    }

    /// For `module.enableCompileCache`.
    pub(crate) fn choose(&self, parent: &Path) -> io::Result<()> {
        let folder = Folder::within(parent);
        folder.create()?;
        if !self.is_training && folder != self.home {
            self.chosen.get_or_init(|| folder);
        }
        Ok(())
    }

    fn append(&self, profile: &CodeProfile, work: u64) -> io::Result<()> {
        let open = self.folder().create()?;
        let image = self.image.as_ref().filter(|(folder, _)| folder == self.folder()).map(|&(_, stamp)| stamp);
        journal::append(&open, self.key, &Record::Ran { image, work, profile: borsh::to_vec(profile)? })?;
        if let Some(chosen) = self.chosen.get() {
            journal::replace(&self.home.create()?, self.key, &Record::Moved(chosen.0.to_string_lossy().into()))?;
        }
        if self.key.is_multiple_of(ENTRIES_PER_SWEEP) && image.is_none() && !self.is_training {
            open.sweep(folder::MAX_SIZE)?;
        }
        Ok(())
    }

    /// Starts the build, if one is due.
    pub(crate) fn start_build(&'static self) {
        let Some(due) = &self.due else { return };
        let (running, ended) = mpsc::channel();
        let build = move || {
            let _running = running;
            #[cfg(target_os = "linux")]
            let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), BUILDER_NICENESS);
            let _ = self.build(&due.folder);
        };
        if std::thread::Builder::new().name("cache".into()).stack_size(BUILDER_STACK_SIZE).spawn(build).is_ok() {
            *crate::threads::lock(&self.build) = Some(ended);
        }
    }

    fn build(&self, folder: &Folder) -> Result<(), crate::Failure> {
        let open = folder.open()?;
        let file = open.start_building(self.key)?;
        // Another process may have built it since this one started.
        let journal = Journal::read(&open, self.key)?;
        let seal = self.check(&open, &journal);
        if !journal.is_build_due(seal.as_ref()) {
            return Ok(open.remove(self.key, folder::BUILDING)?);
        }
        journal::append(&open, self.key, &Record::Attempt)?;
        let options = Options { stack_size: BUILDER_STACK_SIZE - BUILDER_STACK_MARGIN, ..Options::default() };
        let earlier = seal.and_then(|seal| image::profile_of(self.start_from_image(options, &open, seal.stamp)?));
        let profile = CodeProfile::merged(earlier.into_iter().chain(journal.profiles()));

        let mut out = BufWriter::new(&file);
        let built = image::build(options, self.base, profile, image::read_from_disk, &mut out)
            .and_then(|cost| Ok(out.flush().map(|()| cost)?));
        let cost = built.inspect_err(|_| _ = file.set_len(0))?;
        open.finish_building(self.key)?;
        journal::replace(&open, self.key, &Record::Sealed(Seal::of(&file, cost)?))?;
        open.sweep(folder::MAX_SIZE)?;
        Ok(())
    }

    /// With `None`, for as long as it takes.
    fn wait_for_build(&self, patience: Option<Duration>) {
        if let Some(ended) = &*crate::threads::lock(&self.build) {
            let _ = ended.recv_timeout(patience.unwrap_or(Duration::MAX));
        }
    }
}

/// Whether this runtime has added to the journal.
#[derive(Default)]
struct HasSaved(bool);

fn save(cx: &mut Context, cache: &Cache, least_work: u64) {
    let mut profile = cx.take_code_profile();
    image::keep_files(cx, &mut profile);
    // An executable needs those files, and names each script by its file alone.
    if !cache.is_training {
        profile.scripts.retain(|script| !image::has_query(script));
    }
    let image::Rereading(rereading) = std::mem::take(cx.state());
    let work = rereading + profile.scripts.iter().map(|script| script.work).sum::<u64>();
    if work >= least_work && cache.append(&profile, work).is_ok() {
        cx.state::<HasSaved>().0 = true;
    }
}

/// For a runtime that is about to wait. A server or a pool's worker may never end in an orderly way.
#[inline]
pub(crate) fn save_while_idle(cx: &mut Context) {
    if cx.recorded_work() >= LEAST_WORK
        && let Some(cache) = Cache::of(cx)
    {
        save(cx, cache, if cache.is_training { 1 } else { LEAST_WORK });
    }
}

/// For the end of a runtime.
pub(crate) fn save_rest(cx: &mut Context) {
    let Some(cache) = Cache::of(cx) else { return };
    let least_work = if cache.is_training || cx.state::<HasSaved>().0 { 1 } else { LEAST_WORK };
    if cache.due.is_none() && cx.recorded_work() + cx.state::<image::Rereading>().0 >= least_work {
        save(cx, cache, least_work);
    }
}

/// For `module.flushCompileCache`.
pub(crate) fn flush(cx: &mut Context) {
    save_rest(cx);
    if let Some(cache) = Cache::of(cx) {
        cache.wait_for_build(None);
    }
}

/// For the end of the process.
pub(crate) fn finish(cx: &mut Context) {
    save_rest(cx);
    if let Some((cache, due)) = Cache::of(cx).and_then(|cache| Some((cache, cache.due.as_ref()?))) {
        cache.wait_for_build(Some(PATIENCE * (1 << due.attempts)));
    }
}

/// All that the runs which were trained in this folder have compiled.
pub(crate) fn trained_profile(folder: &Path) -> io::Result<CodeProfile> {
    let open = Folder(folder.into()).open()?;
    let journals = open.keys()?.into_iter().filter_map(|key| Journal::read(&open, key).ok());
    Ok(CodeProfile::merged(journals.flat_map(|journal| journal.profiles())))
}
