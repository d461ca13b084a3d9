//! Calls in both directions with ordinary Rust types.

use crate::{Call, Context, FromValue, IntoValue, Result, Value};

/// A tuple of up to eight values to pass.
///
/// See [`Context::apply`] for an example.
pub trait Arguments<'s> {
    /// Calls the function with them.
    fn pass_to(self, cx: &mut Context<'s>, function: Value<'s>, this: Value<'s>) -> Result<'s>;
}

/// A Rust function of up to eight parameters, whose types are the tuple `Parameters`.
///
/// See [`Context::typed_function`] for an example.
pub trait TypedFunction<Parameters>: Send + Sync + 'static {
    /// Converts the arguments, runs the function and converts its result.
    fn answer<'s>(&self, cx: &mut Context<'s>, call: Call<'s>) -> Result<'s>;
}

macro_rules! arities {
    ($(($($item:ident $index:tt),*))*) => {$(
        impl<'s, $($item: IntoValue<'s>),*> Arguments<'s> for ($($item,)*) {
            #[inline]
            fn pass_to(self, cx: &mut Context<'s>, function: Value<'s>, this: Value<'s>) -> Result<'s> {
                let arguments = [$(self.$index.into_value(cx)?),*];
                cx.call(function, this, &arguments)
            }
        }

        impl<Body, Output, $($item),*> TypedFunction<($($item,)*)> for Body
        where
            Body: Fn($($item),*) -> Output + Send + Sync + 'static,
            Output: for<'s> IntoValue<'s>,
            $($item: for<'s> FromValue<'s>,)*
        {
            #[inline]
            fn answer<'s>(&self, cx: &mut Context<'s>, _call: Call<'s>) -> Result<'s> {
                self($(cx.convert::<$item>(_call.arg($index))?),*).into_value(cx)
            }
        }
    )*};
}

arities! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl<'s> Context<'s> {
    /// [`Context::function`], with arguments and result converted. An `Err` is thrown as an `Error`.
    ///
    /// ```
    /// let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let sum: u32 = runtime.with(|cx| {
    ///     let parse = cx.typed_function("parse", |text: String, radix: Option<u32>| match radix {
    ///         Some(16) => u32::from_str_radix(&text, 16),
    ///         _ => text.parse(),
    ///     })?;
    ///     let add = cx.eval("add.js", "(parse, left, right) => parse(left) + parse(right, 16)")?;
    ///     cx.apply(add, (parse, "10", "20"))
    /// })?;
    /// assert_eq!(sum, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn typed_function<Parameters>(&mut self, name: &str, body: impl TypedFunction<Parameters>) -> Result<'s> {
        self.function(name, move |cx, call| body.answer(cx, call))
    }

    /// [`Context::call`], with arguments and result converted, and no receiver.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let max = cx.eval("max.js", "Math.max")?;
    /// assert_eq!(cx.apply::<f64>(max, (1, 2.5))?, 2.5);
    /// assert_eq!(cx.invoke::<Vec<String>>("a,b", "split", (",",))?, ["a", "b"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn apply<T: FromValue<'s>>(
        &mut self,
        function: impl IntoValue<'s>,
        arguments: impl Arguments<'s>,
    ) -> Result<'s, T> {
        let function = function.into_value(self)?;
        let result = arguments.pass_to(self, function, Value::UNDEFINED)?;
        self.convert(result)
    }

    /// [`Context::apply`], for a method of `object`.
    pub fn invoke<T: FromValue<'s>>(
        &mut self,
        object: impl IntoValue<'s>,
        method: &str,
        arguments: impl Arguments<'s>,
    ) -> Result<'s, T> {
        let object = object.into_value(self)?;
        let function = self.get(object, method)?;
        let result = arguments.pass_to(self, function, object)?;
        self.convert(result)
    }
}
