//! Which code has run, and how often.

mod ranges;

use crate::scripts::info;
use crate::{Context, Result, ScriptInfo};
/// See [`Context::coverage_totals`] for an example.
pub use glowplug_vm::for_builtins::{Block, BlockKind, FunctionCounts};
use glowplug_vm::for_builtins::{Counting, Reading};

/// Offsets are in UTF-16 units.
///
/// See [`Context::take_coverage`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoverageRange {
    pub start: u32,
    pub end: u32,
    pub count: u64,
}

/// How often a function and its parts have run.
///
/// See [`Context::take_coverage`] for an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionCoverage {
    pub name: String,
    /// The whole function, and then the parts of it whose counts differ from those around them.
    pub ranges: Vec<CoverageRange>,
    pub has_blocks: bool,
}

/// In V8's form: a function is there if it has run, or the one around it has.
///
/// See [`Context::take_coverage`] for an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptCoverage {
    pub script: ScriptInfo,
    pub functions: Vec<FunctionCoverage>,
}

/// What precise coverage counts.
///
/// See [`Context::take_coverage`] for an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CoverageMode {
    /// Otherwise a count is only zero or one.
    pub counts: bool,
    /// Otherwise only whole functions are counted.
    pub blocks: bool,
}

#[derive(Default)]
struct Counters {
    users: u32,
    counting: Counting,
}

fn report(mut functions: Vec<FunctionCounts>, mode: Option<CoverageMode>) -> Vec<FunctionCoverage> {
    functions.retain(|function| !function.is_unreachable || function.has_run);
    functions.sort_by_key(|function| (function.start, std::cmp::Reverse(function.end)));
    let (mut reported, mut enclosing) = (Vec::new(), Vec::<CoverageRange>::new());
    for function in functions {
        let calls = function.blocks.first().map_or(0, |&(_, calls)| calls);
        let has_blocks = mode.is_some_and(|mode| mode.blocks) && !function.blocks.is_empty();
        let most = if mode.is_some_and(|mode| mode.counts) { u64::MAX } else { 1 };
        let count = match mode {
            None => function.has_run.into(),
            Some(CoverageMode { counts: false, blocks: false }) if function.was_taken => 0,
            Some(_) => calls.min(most),
        };
        let whole = CoverageRange { start: function.start, end: function.end, count };
        let parts = if has_blocks { ranges::of_blocks(whole, &function.blocks, most) } else { Vec::new() };
        while enclosing.pop_if(|outer| outer.end <= whole.start).is_some() {}
        if count > 0 || !parts.is_empty() || enclosing.last().is_some_and(|outer| outer.count > 0) {
            enclosing.push(whole);
            reported.push(FunctionCoverage {
                name: function.name,
                ranges: [&[whole], &parts[..]].concat(),
                has_blocks,
            });
        }
    }
    reported
}

impl<'s> Context<'s> {
    /// Functions count from their next calls, until as many calls of [`Context::stop_counting`]. With `everything` they
    /// also count what only [`Context::coverage_totals`] gives, unless they already have counters.
    ///
    /// See [`Context::take_coverage`] for an example.
    pub fn start_counting(&mut self, everything: bool) -> Result<'s, ()> {
        self.keep_scripts()?;
        let counters = self.state::<Counters>();
        counters.users += 1;
        counters.counting = counters.counting.max(if everything { Counting::Everything } else { Counting::Blocks });
        let counting = counters.counting;
        self.vm.set_counting(counting);
        Ok(())
    }

    /// Ends precise coverage.
    ///
    /// See [`Context::take_coverage`] for an example.
    pub fn stop_counting(&mut self) {
        let counters = self.state::<Counters>();
        let Some(users) = counters.users.checked_sub(1) else { return };
        *counters = Counters { users, counting: if users == 0 { Counting::Nothing } else { counters.counting } };
        let counting = counters.counting;
        self.vm.set_counting(counting);
        self.release_scripts();
    }

    /// Has the next [`Context::take_coverage`] start from now.
    ///
    /// See [`Context::take_coverage`] for an example.
    pub fn reset_coverage(&mut self) {
        self.vm.scripts().into_iter().for_each(|script| script.forget_counts(self.vm));
    }

    fn coverage(&mut self, mode: Option<CoverageMode>) -> Vec<ScriptCoverage> {
        let reading = if mode.is_some() { Reading::Take } else { Reading::HasRun };
        let scripts = self.vm.scripts().into_iter();
        let all = scripts.map(|script| ScriptCoverage {
            script: info(self.vm, script),
            functions: report(script.counts(self.vm, reading), mode),
        });
        all.filter(|script| !script.functions.is_empty()).collect()
    }

    /// What has been counted since it was last taken.
    ///
    /// ```
    /// # use glowplug::CoverageMode;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.start_counting(false)?;
    /// let source = "function sign(n) { if (n < 0) { return -1 } return 1 } sign(1); sign(2)";
    /// cx.eval("sign.js", source)?;
    /// let mode = CoverageMode { counts: true, blocks: true };
    /// let scripts = cx.take_coverage(mode);
    /// let sign = scripts[0].functions.iter().find(|function| function.name == "sign").unwrap();
    /// let [whole, unused] = sign.ranges[..] else { panic!("one part differs") };
    /// assert_eq!((whole.count, unused.count), (2, 0));
    /// assert_eq!(&source[unused.start as usize..unused.end as usize], "{ return -1 }");
    ///
    /// cx.eval("more.js", "sign(3)")?;
    /// cx.reset_coverage();
    /// assert!(cx.take_coverage(mode).is_empty());
    /// cx.stop_counting();
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn take_coverage(&mut self, mode: CoverageMode) -> Vec<ScriptCoverage> {
        self.coverage(Some(mode))
    }

    /// Which functions have ever run. It needs no counters, and misses the scripts that have been collected.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.eval("main.js", "function used() {} function unused() {} used()")?;
    /// let functions = cx.best_effort_coverage().remove(0).functions;
    /// let count = |name| functions.iter().find(|function| function.name == name).map(|found| found.ranges[0].count);
    /// assert_eq!([count("used"), count("unused")], [Some(1), Some(0)]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn best_effort_coverage(&mut self) -> Vec<ScriptCoverage> {
        self.coverage(None)
    }

    /// Every counter of every function, whatever has been taken, in the wanted modules and scripts that have run.
    ///
    /// ```
    /// # use glowplug::BlockKind;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.start_counting(true)?;
    /// cx.eval("pick.js", "function pick(n) { return n ? 'some' : 'none' } [0, 1, 2].map(pick)")?;
    /// let (_, functions) = cx.coverage_totals(|script| script.name == "pick.js").remove(0);
    /// let pick = functions.iter().find(|function| function.name == "pick").unwrap();
    /// let arms = pick.blocks.iter().filter(|(block, _)| block.kind == BlockKind::Arm);
    /// assert_eq!(Vec::from_iter(arms.map(|&(_, count)| count)), [2, 1]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn coverage_totals(
        &mut self,
        is_wanted: impl Fn(&ScriptInfo) -> bool,
    ) -> Vec<(ScriptInfo, Vec<FunctionCounts>)> {
        let scripts: Vec<_> = self.vm.scripts().into_iter().map(|script| (info(self.vm, script), script)).collect();
        let mut totals = Vec::new();
        for (info, script) in scripts.into_iter().filter(|(info, _)| is_wanted(info)) {
            if info.is_module || script.counts(self.vm, Reading::HasRun).iter().any(|function| function.has_run) {
                totals.push((info, script.counts(self.vm, Reading::Totals)));
            }
        }
        totals
    }
}
