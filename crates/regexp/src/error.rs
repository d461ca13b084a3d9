//! Why a pattern is refused.

use std::fmt;

macro_rules! errors {
    ($($name:ident = $message:literal,)*) => {
        /// A syntax error. Its text is the part that follows `Invalid regular expression: /…/: ` in Node.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Error {
            $($name,)*
        }

        impl Error {
            pub const fn message(self) -> &'static str {
                match self {
                    $(Error::$name => $message,)*
                }
            }
        }
    };
}

errors! {
    Interrupted = "Interrupted",
    TooLarge = "Regular expression too large",
    TooDeep = "Regular expression nested too deeply",
    TooManyCaptures = "Too many captures",
    UnterminatedGroup = "Unterminated group",
    UnmatchedParenthesis = "Unmatched ')'",
    InvalidGroup = "Invalid group",
    MultipleFlagDashes = "Multiple dashes in flag group",
    RepeatedFlag = "Repeated flag in flag group",
    InvalidFlagGroup = "Invalid flag group",
    InvalidGroupName = "Invalid capture group name",
    DuplicateGroupName = "Duplicate capture group name",
    InvalidNamedReference = "Invalid named reference",
    UnknownGroupName = "Invalid named capture referenced",
    NothingToRepeat = "Nothing to repeat",
    LoneQuantifierBrackets = "Lone quantifier brackets",
    QuantifierOutOfOrder = "numbers out of order in {} quantifier",
    IncompleteQuantifier = "Incomplete quantifier",
    EscapeAtEnd = "\\ at end of pattern",
    InvalidEscape = "Invalid escape",
    InvalidDecimalEscape = "Invalid decimal escape",
    InvalidUnicodeEscape = "Invalid Unicode escape",
    InvalidPropertyName = "Invalid property name",
    InvalidClassPropertyName = "Invalid property name in character class",
    InvalidClass = "Invalid character class",
    UnterminatedClass = "Unterminated character class",
    RangeOutOfOrder = "Range out of order in character class",
    InvalidSetOperation = "Invalid set operation in character class",
    InvalidClassCharacter = "Invalid character in character class",
    NegatedStrings = "Negated character class may contain strings",
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl std::error::Error for Error {}
