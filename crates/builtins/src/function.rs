//! <https://tc39.es/ecma262/#sec-function-objects>, with the constructors of generators and async functions.

use crate::support::{define_class, define_tag};
use glowplug_vm::for_builtins::{
    Attributes, Call, Cell, Completion, Function, Goal, Intrinsic, JsString, Kind, Native, Object, Property, Script,
    Shape, StringBuilder, Thunk, Value, Vm, name, symbol,
};

static CONSTRUCTORS: [Native; 4] = [
    Native::constructor("Function", 1, |vm, call| compile(vm, call, "function", Intrinsic::FunctionPrototype)),
    Native::constructor("GeneratorFunction", 1, |vm, call| {
        compile(vm, call, "function*", Intrinsic::GeneratorFunctionPrototype)
    }),
    Native::constructor("AsyncFunction", 1, |vm, call| {
        compile(vm, call, "async function", Intrinsic::AsyncFunctionPrototype)
    }),
    Native::constructor("AsyncGeneratorFunction", 1, |vm, call| {
        compile(vm, call, "async function*", Intrinsic::AsyncGeneratorFunctionPrototype)
    }),
];
static PROTOTYPE: [Native; 4] = [
    Native::method("apply", 2, apply).with_thunk(Thunk::FunctionApply).hidden(),
    Native::method("bind", 1, bind),
    Native::method("call", 1, |vm, call| call.this().call(vm, call.arg(0), call.rest(1)))
        .with_thunk(Thunk::FunctionCall)
        .hidden(),
    Native::method("toString", 0, to_string),
];
static HAS_INSTANCE: [Native; 1] = [Native::method("[Symbol.hasInstance]", 1, has_instance)];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTORS, &PROTOTYPE, &HAS_INSTANCE];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let prototype = vm.intrinsic(Intrinsic::FunctionPrototype);
    let restricted = Property::of_accessor(vm.realm().throwing_accessor(vm), Attributes::CONFIGURABLE);
    prototype.add_property(vm, name::arguments, restricted)?;
    prototype.add_property(vm, name::caller, restricted)?;
    let base = define_class(vm, &CONSTRUCTORS[0], Intrinsic::FunctionPrototype, &[], &PROTOTYPE)?;
    vm.realm().set_intrinsic(vm, Intrinsic::Function, base);
    let has_instance = Function::native(vm, &HAS_INSTANCE[0], &[]);
    prototype.define(vm, symbol::hasInstance, has_instance, Attributes::NONE)?;

    for (native, (prototype, instances)) in CONSTRUCTORS[1..].iter().zip([
        (Intrinsic::GeneratorFunctionPrototype, Some(Intrinsic::GeneratorPrototype)),
        (Intrinsic::AsyncFunctionPrototype, None),
        (Intrinsic::AsyncGeneratorFunctionPrototype, Some(Intrinsic::AsyncGeneratorPrototype)),
    ]) {
        let (constructor, prototype) = (Function::native(vm, native, &[]).object(), vm.intrinsic(prototype));
        constructor.replace_prototype(vm, Some(base))?;
        constructor.define(vm, name::prototype, prototype, Attributes::NONE)?;
        if let Some(instances) = instances.map(|instances| vm.intrinsic(instances)) {
            prototype.define(vm, name::prototype, instances, Attributes::CONFIGURABLE)?;
            instances.define(vm, name::constructor, prototype, Attributes::CONFIGURABLE)?;
        }
        prototype.define(vm, name::constructor, constructor, Attributes::CONFIGURABLE)?;
        define_tag(vm, prototype, native.name)?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
fn compile(vm: &mut Vm, call: Call, keyword: &str, fallback: Intrinsic) -> Completion {
    let (body, parameters) = call.args().split_last().map_or((None, &[][..]), |(body, rest)| (Some(body), rest));
    let mut source = StringBuilder::new();
    source.push_str(keyword);
    source.push_str(" anonymous(");
    for (index, parameter) in parameters.iter().enumerate() {
        let parameter = parameter.to_string(vm)?;
        source.push_str(if index == 0 { "" } else { "," });
        source.push(vm, parameter);
    }
    let parameters_end = source.len() as u32;
    source.push_str("\n) {\n");
    let body = body.map_or(Ok(JsString::EMPTY), |body| body.to_string(vm))?;
    source.push(vm, body);
    source.push_str("\n}");
    let source = source.finish(vm)?;
    let function = Script::for_eval(vm, source)?.compile(vm, Goal::DynamicFunction { parameters_end })?.object();
    if let Some(new_target) = call.new_target().filter(|&new_target| new_target != call.callee().object()) {
        let prototype = new_target.prototype_from_constructor(vm, fallback)?;
        function.set_prototype_of(vm, Some(prototype))?;
    }
    Ok(function.into())
}

/// The function that `Function.prototype.apply` or `Reflect.apply` is to call.
#[inline]
pub(crate) fn applied(vm: &mut Vm, value: Value) -> Completion<Object> {
    value.as_callable(vm).ok_or_else(|| {
        let (shown, type_name) = (value.display(vm), value.type_of(vm).to_rust(vm));
        let what = match type_name.as_str() {
            _ if value.is_nullish() => shown.clone(),
            "object" => "an object".into(),
            _ => format!("a {type_name}"),
        };
        vm.type_error(&format!("Function.prototype.apply was called on {shown}, which is {what} and not a function"))
    })
}

#[inline]
pub(crate) fn argument_list(vm: &mut Vm, value: Value) -> Completion<Object> {
    value.as_object().ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
fn apply(vm: &mut Vm, call: Call) -> Completion {
    let function = applied(vm, call.this())?;
    if call.arg(1).is_nullish() {
        return function.call(vm, call.arg(0), &[]);
    }
    let arguments = argument_list(vm, call.arg(1))?;
    function.apply(vm, call.arg(0), arguments, false)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &mut Vm, call: Call) -> Completion {
    let target = call.this().as_callable(vm).ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let describe = |vm: &mut Vm| {
        let (length, target_name) = length_and_name(vm, target)?;
        let taken = call.rest(1).len() as i32;
        let length = match length.as_int() {
            Some(whole) => Value::int(whole.max(taken) - taken),
            None if length.is_number() => (length.to_integer_or_infinity(vm)? - f64::from(taken)).max(0.0).into(),
            None => Value::int(0),
        };
        Ok((length, target_name))
    };
    Function::bound(vm, target, call.arg(0), call.rest(1), describe).map(Value::from)
}

fn length_and_name(vm: &mut Vm, target: Object) -> Completion<(Value, JsString)> {
    // Reading them as properties would make the function's `prototype` too.
    if let Some(function) = target.as_function(vm).filter(|_| target.shape(vm).has(vm, Shape::LAZY)) {
        let code = function.code(vm);
        return Ok((code.length(vm).into(), code.function_name(vm)));
    }
    let length = if target.has_own_property(vm, name::length)? { target.get(vm, name::length)? } else { 0.into() };
    Ok((length, target.get(vm, name::name)?.as_string().unwrap_or(JsString::EMPTY)))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    match call.this().as_callable(vm) {
        Some(function) if function.is(vm, Kind::Function) => source_text(vm, call.this().assume()).map(Value::from),
        Some(_) => Ok(JsString::new(vm, "function () { [native code] }").into()),
        None => Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function")),
    }
}

pub(crate) fn source_text(vm: &mut Vm, function: Function) -> Completion<JsString> {
    let code = function.code(vm);
    let text = code.source_text(vm);
    code.separate_parameters(vm).map_or(Ok(text), |parameters| with_header(vm, parameters, text))
}

/// The text of a function whose source was only its body.
fn with_header(vm: &mut Vm, parameters: JsString, body: JsString) -> Completion<JsString> {
    let mut text = StringBuilder::new();
    text.push_str(&format!("function ({}) {{\n", parameters.to_rust(vm).replace(',', ", ")));
    text.push(vm, body);
    text.push_str("\n}");
    text.finish(vm)
}

fn has_instance(vm: &mut Vm, call: Call) -> Completion {
    let answer = call.this().as_object().map_or(Ok(false), |target| target.ordinary_has_instance(vm, call.arg(0)));
    answer.map(Value::from)
}
