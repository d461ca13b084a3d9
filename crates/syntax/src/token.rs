use crate::Name;
use crate::tree::{BinaryOperator, LogicalOperator};

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TokenKind {
    End,
    /// The lexer holds the message.
    Invalid,
    Number, BigInt, String, Backquote, PrivateName,
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow, Not, Tilde, Increment, Decrement,
    Assign,
    /// An operator followed by `=`. The token's `operator` says which.
    CompoundAssign,
    Coalesce, Or, And, BitOr, BitXor, BitAnd, Equal, NotEqual, StrictEqual, StrictNotEqual,
    Less, Greater, LessOrEqual, GreaterOrEqual, Shl, Sar, Shr, Plus, Minus, Star, Slash, Percent, StarStar,
    // From here on, each is a word that may name a property.
    Identifier,
    /// A reserved word spelled with an escape.
    EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
    Finally, For, Function, If, Import, In, InstanceOf, New, Null, Return, Super, Switch, This, Throw, True, Try,
    TypeOf, Var, Void, While, With,
}

#[derive(Clone, Copy)]
pub(crate) enum Infix {
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

impl TokenKind {
    #[inline]
    pub fn is_word(self) -> bool {
        self >= TokenKind::Identifier
    }

    /// Zero unless this is a binary operator.
    #[inline]
    pub fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            Coalesce => 1,
            Or => 2,
            And => 3,
            BitOr => 4,
            BitXor => 5,
            BitAnd => 6,
            Equal | NotEqual | StrictEqual | StrictNotEqual => 7,
            Less | Greater | LessOrEqual | GreaterOrEqual | In | InstanceOf => 8,
            Shl | Sar | Shr => 9,
            Plus | Minus => 10,
            Star | Slash | Percent => 11,
            StarStar => 12,
            _ => 0,
        }
    }

    /// The operation of a token that has a precedence.
    #[inline]
    pub fn infix(self) -> Infix {
        use BinaryOperator as B;
        use TokenKind::*;
        Infix::Binary(match self {
            Coalesce => return Infix::Logical(LogicalOperator::Coalesce),
            Or => return Infix::Logical(LogicalOperator::Or),
            And => return Infix::Logical(LogicalOperator::And),
            BitOr => B::BitOr,
            BitXor => B::BitXor,
            BitAnd => B::BitAnd,
            Equal => B::Equal,
            NotEqual => B::NotEqual,
            StrictEqual => B::StrictEqual,
            StrictNotEqual => B::StrictNotEqual,
            Less => B::Less,
            Greater => B::Greater,
            LessOrEqual => B::LessOrEqual,
            GreaterOrEqual => B::GreaterOrEqual,
            In => B::In,
            InstanceOf => B::InstanceOf,
            Shl => B::Shl,
            Sar => B::Sar,
            Shr => B::Shr,
            Minus => B::Sub,
            Star => B::Mul,
            Slash => B::Div,
            Percent => B::Rem,
            StarStar => B::Pow,
            _ => B::Add,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub after_newline: bool,
    /// A word or a string contains an escape.
    pub escaped: bool,
    /// Of a `CompoundAssign`.
    pub operator: TokenKind,
    pub start: u32,
    pub end: u32,
    /// Of a word or a private name.
    pub name: Name,
    pub number: f64,
    /// Why strict code refuses this number or string.
    pub legacy: Option<Legacy>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Legacy {
    OctalLiteral,
    LeadingZero,
    OctalEscape,
    DecimalEscape,
}

impl Legacy {
    pub fn message(self) -> &'static str {
        match self {
            Legacy::OctalLiteral => "Octal literals are not allowed in strict mode.",
            Legacy::LeadingZero => "Decimals with leading zeros are not allowed in strict mode.",
            Legacy::OctalEscape => "Octal escape sequences are not allowed in strict mode.",
            Legacy::DecimalEscape => "\\8 and \\9 are not allowed in strict mode.",
        }
    }
}

impl Token {
    /// Whether this is the contextual keyword `name`.
    #[inline]
    pub fn is(&self, name: Name) -> bool {
        self.kind == TokenKind::Identifier && self.name == name && !self.escaped
    }
}
