//! The table that maps instructions to the source: variable-length integers, each entry relative to the one before.

/// Where an instruction comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourcePosition {
    /// What a stack trace reports.
    pub position: u32,
    /// The range of the callee or the iterated expression, for messages such as "a.b is not a function".
    pub subject: Option<(u32, u32)>,
}

#[derive(Default)]
pub(crate) struct PositionWriter {
    pub bytes: Vec<u8>,
    offset: u32,
    last: SourcePosition,
}

fn zigzag(difference: u32) -> u32 {
    (difference << 1) ^ ((difference as i32 >> 31) as u32)
}

fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}

impl PositionWriter {
    /// Gives the position of the instructions from `offset` on.
    #[inline]
    pub fn add(&mut self, offset: u32, entry: SourcePosition) {
        if entry == self.last {
            return;
        }
        self.number((offset - self.offset) << 1 | u32::from(entry.subject.is_some()));
        self.number(zigzag(entry.position.wrapping_sub(self.last.position)));
        if let Some((start, end)) = entry.subject {
            self.number(zigzag(start.wrapping_sub(entry.position)));
            self.number(end.wrapping_sub(start));
        }
        (self.offset, self.last) = (offset, entry);
    }

    #[inline]
    fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

/// The position of the instruction that contains the bytecode `offset`.
pub fn source_position(positions: &[u8], offset: u32) -> SourcePosition {
    let mut bytes = positions.iter();
    let mut number = || {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = bytes.next()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                break;
            }
        }
        Some(number)
    };
    let (mut found, mut reached) = (SourcePosition::default(), 0_u32);
    while let Some(step) = number() {
        reached = reached.saturating_add(step >> 1);
        if reached > offset {
            break;
        }
        found.position = found.position.wrapping_add(unzigzag(number().unwrap_or(0)));
        found.subject = (step & 1 != 0).then(|| {
            let start = found.position.wrapping_add(unzigzag(number().unwrap_or(0)));
            (start, start.wrapping_add(number().unwrap_or(0)))
        });
    }
    found
}
