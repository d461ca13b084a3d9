//! `switch` statements.

use super::Generator;
use super::control::Control;
use crate::emitter::Label;
use crate::{BlockKind, Reg};
use glowplug_syntax::{Kind, NodeId, ScopeId};

/// Fewer cases are compared one by one.
const MIN_TABLE_CASES: usize = 4;
/// Cases further apart go to different tables.
const MAX_TABLE_GAP: i64 = 32;

impl Generator<'_> {
    pub(super) fn switch(&mut self, subject: NodeId, scope: ScopeId, cases: &[NodeId]) {
        let tree = self.tree;
        let (end, mut tests) = (self.code.label(), Vec::with_capacity(cases.len()));
        let labels: Vec<Label> = cases.iter().map(|_| self.code.label()).collect();
        let mut default = end;
        for (&case, &label) in cases.iter().zip(&labels) {
            match tree[case].kind {
                Kind::Case { test, .. } if test.is_some() => tests.push((test, label)),
                _ => default = label,
            }
        }
        let mut src = self.value(subject);
        for &(test, _) in &tests {
            if !matches!(tree[test].kind, Kind::Number(_) | Kind::String(_)) {
                src = self.preserve(src, tree[test].start..tree[test].end);
            }
        }
        self.reset_completion();
        let mut first_variable = self.variables.len();
        let has_scope = self.enter_scope(scope);
        self.dispatch(src, &tests, default);
        self.with_control(Control::Break(end), |this| {
            for (&case, &label) in cases.iter().zip(&labels) {
                let Kind::Case { body, .. } = tree[case].kind else { continue };
                this.code.bind(label);
                this.count_node(BlockKind::Arm, tree[subject].start, case);
                let outer_last = this.counts().then(|| this.note_last_statement(&tree[body], false));
                tree[body].iter().for_each(|&statement| this.statement(statement));
                this.function.last_statement = outer_last.unwrap_or(NodeId::NONE);
                first_variable = this.forget_initializations(first_variable);
            }
        });
        self.code.bind(end);
        if has_scope {
            self.close_scope();
        }
    }

    fn dispatch(&mut self, src: Reg, tests: &[(NodeId, Label)], default: Label) {
        let ints = tests.iter().map(|&(test, label)| Some((self.int_literal(test)?, test, label)));
        match ints.collect::<Option<Vec<_>>>().filter(|ints| ints.len() >= MIN_TABLE_CASES) {
            Some(mut ints) => {
                ints.sort_by_key(|&(value, ..)| value);
                ints.dedup_by_key(|&mut (value, ..)| value);
                for cluster in ints.chunk_by(|a, b| i64::from(b.0) - i64::from(a.0) <= MAX_TABLE_GAP) {
                    self.dispatch_cluster(src, cluster, default);
                }
            }
            None => {
                for &(test, label) in tests {
                    let top = self.code.top();
                    self.strict_equality(src, test, true, label);
                    self.code.release(top);
                }
            }
        }
        self.code.jump(default);
    }

    fn dispatch_cluster(&mut self, src: Reg, cluster: &[(i32, NodeId, Label)], default: Label) {
        if cluster.len() < MIN_TABLE_CASES {
            return cluster.iter().for_each(|&(_, test, label)| self.strict_equality(src, test, true, label));
        }
        let (low, mut table) = (cluster[0].0, Vec::new());
        for &(value, _, label) in cluster {
            table.resize(value.abs_diff(low) as usize, default);
            table.push(label);
        }
        self.code.jump_table(src, low, &table);
    }
}
