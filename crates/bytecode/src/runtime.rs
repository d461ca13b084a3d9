//! The rare operations behind `CallRuntime`. Each comment gives the arguments, then any result.
//!
//! A `name` is a string. A `key` is any primitive, to be converted to a property key. A `scope` is a scope, or a
//! function that stands for the one it closes over.

use crate::operands::byte_enum;

byte_enum! {
    pub enum Runtime {
        /// `(coroutine, value)`: fulfils an async function, giving its promise.
        AsyncResolve,
        /// `(coroutine, error)`: rejects an async function, giving its promise.
        AsyncReject,

        /// `(message)`: a TypeError.
        NewTypeError,
        /// `(message)`: a ReferenceError.
        NewReferenceError,
        /// `(constructor)`: the error for calling a class without `new`.
        NewClassCallError,
        /// `(value)`: the error for a derived constructor that returns this primitive, or `undefined` before `super()`.
        NewConstructorResultError,
        /// `(value, name or undefined)`: the error for destructuring a nullish value, whose first key is `name`.
        NewDestructuringError,
        /// `(value)`: the error for an iterator result that is not an object.
        NewIteratorResultError,

        /// `(list, is_eval)`: checks and creates global bindings. The list has each name, then its `GlobalKind`.
        DeclareGlobals,
        /// `(name, function, is_eval)`: CreateGlobalFunctionBinding.
        DefineGlobalFunction,
        /// `(name, value)`: gives a global `let`, `const` or `class` its first value.
        InitializeGlobal,
        /// `(name, function)`: copies a block's function to the global `var` of its name, if it got one.
        StoreBlockFunction,
        /// `(name)`: the result of `delete name`.
        DeleteGlobal,

        /// `(value)`: ToObject.
        ToObject,
        /// `(object, name)`: the object if `with` finds the name in it, and otherwise `undefined`.
        FindInWith,
        /// `(variables, name)`: the object of variables that `eval` added if it has the name, or `undefined`.
        FindVariable,
        /// `(object, name, strict)`: the value of a binding that was found in an object.
        GetBinding,
        /// `(object, name, value, strict)`: assigns to a binding that was found in an object.
        SetBinding,
        /// `(variables or undefined, name)`: adds a variable unless it exists, giving the object that holds it.
        DeclareVariable,
        /// `(callee)`: whether it is this realm's `eval`.
        IsEval,
        /// `(array of arguments, scope, Constant::Scope)`: the result of a direct `eval`.
        DirectEval,

        /// `(arguments, scope, list)`: the mapped object. The list has each parameter's slot, or `undefined`.
        MapArguments,
        /// `(function, key, prefix)`: SetFunctionName. The prefix is a string that includes its space.
        SetFunctionName,

        /// `(constructor, heritage or the hole)`: ties a class to its parent, giving its new prototype object.
        CreateClass,
        /// `(object, key, function)`: defines a class's method.
        DefineMethod,
        /// `(object, key, function, enumerable)`
        DefineGetter,
        /// `(object, key, function, enumerable)`
        DefineSetter,
        /// `(name)`: a private name.
        NewPrivateName,
        /// `(class name)`: the private name that stands for a class's private methods.
        NewBrand,
        /// `(private name, value)`: the result of `#name in value`.
        HasPrivate,
        /// `(ordinary object)`: its prototype, or `null`.
        PrototypeOf,
        /// `(home object, value for a key, this)`: the result of `super[key]`.
        GetSuper,
        /// `(object or null, value for a key, this)`: reads a `super` reference whose base is known.
        GetWithReceiver,
        /// `(object or null, value for a key, this, value, strict)`: assigns to such a reference.
        SetWithReceiver,

        /// `(object, value)`: `__proto__: value` in a literal.
        SetLiteralPrototype,
        /// `(source)`: the result of `{ ...source }`.
        CloneObject,
        /// `(object, source, excluded keys…)`: CopyDataProperties.
        CopyProperties,
        /// `(list)`: a tagged template's object. The list has a place to keep it, then each cooked and raw string.
        TemplateObject,

        /// `(iterable)`: its iterator, for `yield*`.
        GetIterator,
        /// `(iterable)`: its async iterator, or its iterator wrapped as one.
        GetAsyncIterator,

        /// `()`: an empty stack of resources for `using` declarations.
        NewResources,
        /// `(resources, value, is_async)`: AddDisposableResource.
        AddResource,
        /// `(resources)`: disposes of resources up to one that must be awaited, giving what to await, or the hole.
        DisposeResources,
        /// `(error, earlier error or the hole)`: the error that disposal ends with.
        SuppressError,

        /// `(module, scope)`: puts the module and its cells in its scope, as `CompiledModule` lays them out.
        BindModule,
        /// `(specifier, options, running function)`: the promise of `import()`.
        Import,
        /// `(module)`: `import.meta`.
        ImportMeta,

        /// `()`: has any debugger watch this function, so that it can pause at the next instruction.
        Debugger,
    }
}

byte_enum! {
    /// How top-level code declares a global.
    pub enum GlobalKind {
        Var,
        Function,
        /// A `var` for a block's function (Annex B), which gives way to any conflict.
        BlockFunction,
        Let,
        Const,
    }
}
