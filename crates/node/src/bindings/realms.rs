//! Contexts, scripts and modules for `node:vm`. A realm is named by any function that was made in it.

use crate::watchdog;
use glowplug::{Context, FromValue, ModuleStatus, Origin, Result, Value};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives the new realm's global object.
        "create" => |cx| cx.in_new_realm(|cx| Ok(cx.global()))?,
        "replaceGlobal" => |cx, realm: Value, global: Value, sandbox: Value| {
            cx.in_realm_of(realm, |cx| cx.replace_global(global).and_then(|()| cx.set_sandbox(sandbox)))?
        },
        "allowWasm" => |cx, realm: Value, is_allowed: bool| cx.in_realm_of(realm, |cx| {
            cx.allow_wasm(is_allowed);
            Ok(())
        })?,
        "allowEval" => |cx, realm: Value, is_allowed: bool| cx.in_realm_of(realm, |cx| {
            cx.allow_eval(is_allowed);
            Ok(())
        })?,
        "keepJobsApart" => |cx, realm: Value| cx.in_realm_of(realm, |cx| {
            cx.keep_jobs_apart();
            Ok(())
        })?,
        "runOwnJobs" => |cx, realm: Value| cx.in_realm_of(realm, Context::run_own_jobs)?,
        "compileScript" => |cx, realm: Value, origin: GivenOrigin, source: Value| {
            cx.in_realm_of(realm, |cx| cx.compile_script_at(origin.lend(), source))?
        },
        "compileFunction" => |cx, realm: Value, origin: GivenOrigin, parameters: Vec<String>, body: Value| {
            let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
            cx.in_realm_of(realm, |cx| cx.compile_function_at(origin.lend(), &parameters, body))?
        },
        // Gives "finished" and the result, or why it was stopped.
        "runWatched" => |cx, work: Value, timeout: Option<u32>, breaks_on_sigint: bool| {
            watchdog::run(cx, work, timeout, breaks_on_sigint)?
        },

        "parseModule" => |cx, realm: Value, origin: GivenOrigin, source: Value, initialize_meta: Value| {
            let record = cx.in_realm_of(realm, |cx| cx.parse_module(origin.lend(), source, initialize_meta))?;
            let requests = record.requests.into_iter().map(|request| (request.specifier, request.attributes));
            (record.module, requests.collect::<Vec<_>>(), record.has_top_level_await)
        },
        "syntheticModule" => |cx, name: String, exports: Vec<String>, body: Value| {
            cx.synthetic_module(&name, &exports.iter().map(String::as_str).collect::<Vec<_>>(), body)?
        },
        "setExport" => |cx, module: Value, name: String, value: Value| cx.set_export(module, &name, value)?,
        "link" => |cx, module: Value, dependencies: Vec<Value>| cx.link_module(module, &dependencies)?,
        "instantiate" => |cx, realm: Value, module: Value| cx.in_realm_of(realm, |cx| cx.instantiate_module(module))?,
        "evaluate" => |cx, realm: Value, module: Value| cx.in_realm_of(realm, |cx| cx.evaluate_module(module))?,
        "namespace" => |cx, module: Value| cx.module_namespace(module)?,
        // Node's word for it, and the error if that is "errored".
        "status" => |cx, module: Value| match cx.module_status(module)? {
            (_, Some(error)) => ("errored", error),
            (ModuleStatus::Unlinked, _) => ("unlinked", Value::UNDEFINED),
            (ModuleStatus::Linked, _) => ("linked", Value::UNDEFINED),
            (ModuleStatus::Evaluating, _) => ("evaluating", Value::UNDEFINED),
            (ModuleStatus::EvaluatingAsync | ModuleStatus::Evaluated, _) => ("evaluated", Value::UNDEFINED),
        },
    };
}

/// An array of a name, the two offsets and perhaps an importer.
struct GivenOrigin<'s>(String, i32, i32, Option<Value<'s>>);

impl<'s> FromValue<'s> for GivenOrigin<'s> {
    fn from_value(cx: &mut Context<'s>, origin: Value<'s>) -> Result<'s, GivenOrigin<'s>> {
        let (name, line_offset, column_offset, importer) = cx.convert(origin)?;
        Ok(GivenOrigin(name, line_offset, column_offset, importer))
    }
}

impl<'s> GivenOrigin<'s> {
    fn lend(&self) -> Origin<'_, 's> {
        Origin { name: &self.0, line_offset: self.1, column_offset: self.2, importer: self.3 }
    }
}
