//! Modules.

use crate::Native;

pub(crate) static NATIVES: &[&[Native]] = &[];

pub(crate) use crate::object::proxy::Proxy as Namespace;
