//! HPACK, the compression of HTTP/2's header fields: <https://www.rfc-editor.org/rfc/rfc7541>.
//!
//! The tables and the Huffman code are `httlib`'s. Its decoder panics on a block that is cut short, and its encoder hides its table
//! and copies each field several times, so the forms of a field are read and written here.

use httlib_hpack::table::Table;
use httlib_huffman::DecoderSpeed;
use std::borrow::Cow;

/// The size of both ends' tables until settings say otherwise.
const INITIAL_TABLE_SIZE: u32 = 4096;
/// An integer has at most this many bytes after its first, which keeps it within 32 bits.
const MAX_INTEGER_BYTES: u32 = 4;
/// This index says that the name follows as a string.
const SPELLED_NAME: u32 = 0;
const USUAL_BLOCK_LENGTH: usize = 128;
/// A cookie this short could be guessed from the sizes of compressed blocks.
const GUESSABLE_COOKIE_LENGTH: usize = 20;
/// Their values seldom repeat, and would push those that do out of the table.
const SELDOM_REPEATED: [&[u8]; 7] =
    [b"age", b"content-length", b"etag", b"if-modified-since", b"if-none-match", b"location", b"set-cookie"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
    /// It must never enter a table, at this hop or a later one.
    pub is_sensitive: bool,
}

/// How an integer starts: with some bits that tell what it is, and then as much of it as fits in the rest of the byte.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    mark: u8,
    free_bits: u32,
}

const INDEXED: Form = Form { mark: 0x80, free_bits: 7 };
const ADDED: Form = Form { mark: 0x40, free_bits: 6 };
const TABLE_SIZE: Form = Form { mark: 0x20, free_bits: 5 };
const SENSITIVE: Form = Form { mark: 0x10, free_bits: 4 };
const NOT_ADDED: Form = Form { mark: 0, free_bits: 4 };
const HUFFMAN_STRING: Form = Form { mark: 0x80, free_bits: 7 };
const PLAIN_STRING: Form = Form { mark: 0, free_bits: 7 };

impl Form {
    fn starts(self, bytes: &[u8]) -> bool {
        bytes.first().is_some_and(|first| first >> self.free_bits == self.mark >> self.free_bits)
    }

    /// What does not fit in the first byte follows, seven bits at a time.
    fn write(self, value: usize, block: &mut Vec<u8>) {
        let most = (1 << self.free_bits) - 1;
        block.push(self.mark | value.min(most) as u8);
        let Some(mut rest) = value.checked_sub(most) else { return };
        while rest >= 0x80 {
            block.push(0x80 | rest as u8);
            rest >>= 7;
        }
        block.push(rest as u8);
    }

    fn read(self, bytes: &mut &[u8]) -> Result<u32, Corrupt> {
        let mut next = || bytes.split_off_first().map(|byte| u32::from(*byte)).ok_or(Corrupt);
        let most = (1 << self.free_bits) - 1;
        let mut value = next()? & most;
        if value < most {
            return Ok(value);
        }
        for place in 0..MAX_INTEGER_BYTES {
            let byte = next()?;
            value += (byte & 0x7f) << (7 * place);
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Corrupt)
    }
}

fn write_string(plain: &[u8], block: &mut Vec<u8>) {
    let mut coded = Vec::with_capacity(plain.len());
    let is_shorter = httlib_huffman::encode(plain, &mut coded).is_ok() && coded.len() < plain.len();
    let (form, bytes) = if is_shorter { (HUFFMAN_STRING, &*coded) } else { (PLAIN_STRING, plain) };
    form.write(bytes.len(), block);
    block.extend(bytes);
}

fn read_string(bytes: &mut &[u8]) -> Result<Vec<u8>, Corrupt> {
    let form = if HUFFMAN_STRING.starts(bytes) { HUFFMAN_STRING } else { PLAIN_STRING };
    let length = form.read(bytes)? as usize;
    let coded = bytes.split_off(..length).ok_or(Corrupt)?;
    if form == PLAIN_STRING {
        return Ok(coded.to_vec());
    }
    let mut plain = Vec::with_capacity(2 * length);
    httlib_huffman::decode(coded, &mut plain, DecoderSpeed::FourBits).map_err(|_| Corrupt)?;
    Ok(plain)
}

pub struct Encoder {
    table: Table<'static>,
    /// The smallest size that the table has had, if that has changed since the last block. The next must announce it and the last.
    smallest_size: Option<u32>,
}

impl Default for Encoder {
    fn default() -> Encoder {
        Encoder { table: Table::with_dynamic_size(INITIAL_TABLE_SIZE), smallest_size: None }
    }
}

impl Encoder {
    pub fn set_table_size(&mut self, size: u32) {
        if size != self.table.max_dynamic_size() {
            self.smallest_size = Some(size.min(self.smallest_size.unwrap_or(size)));
            self.table.update_max_dynamic_size(size);
        }
    }

    pub fn table_usage(&self) -> u32 {
        self.table.dynamic_size()
    }

    pub fn start_block(&mut self) -> Vec<u8> {
        let mut block = Vec::with_capacity(USUAL_BLOCK_LENGTH);
        if let Some(smallest) = self.smallest_size.take() {
            let last = self.table.max_dynamic_size();
            if smallest < last {
                TABLE_SIZE.write(smallest as usize, &mut block);
            }
            TABLE_SIZE.write(last as usize, &mut block);
        }
        block
    }

    pub fn encode(&mut self, Field { name, value, is_sensitive }: Field, block: &mut Vec<u8>) {
        let is_secret = name == b"authorization" || (name == b"cookie" && value.len() < GUESSABLE_COOKIE_LENGTH);
        let fills_table = name.len() + value.len() > self.table.max_dynamic_size() as usize / 2;
        let (index, has_value) = self.table.find(name, value).unwrap_or((SPELLED_NAME as usize, false));
        let form = if is_sensitive || is_secret {
            SENSITIVE
        } else if has_value {
            return INDEXED.write(index, block);
        } else if fills_table || SELDOM_REPEATED.contains(&name) {
            NOT_ADDED
        } else {
            ADDED
        };
        form.write(index, block);
        if index == SPELLED_NAME as usize {
            write_string(name, block);
        }
        write_string(value, block);
        if form == ADDED {
            self.table.insert(name.to_vec(), value.to_vec());
        }
    }
}

/// The block is not HPACK. The two ends' tables may then differ, so the connection cannot go on.
#[derive(Debug, PartialEq, Eq)]
pub struct Corrupt;

pub struct Decoder {
    table: Table<'static>,
    max_table_size: u32,
}

impl Default for Decoder {
    fn default() -> Decoder {
        Decoder { table: Table::with_dynamic_size(INITIAL_TABLE_SIZE), max_table_size: INITIAL_TABLE_SIZE }
    }
}

impl Decoder {
    /// For when the peer has acknowledged the setting.
    pub fn set_max_table_size(&mut self, size: u32) {
        self.max_table_size = size;
        self.table.update_max_dynamic_size(size.min(self.table.max_dynamic_size()));
    }

    pub fn table_usage(&self) -> u32 {
        self.table.dynamic_size()
    }

    /// A field from the table is lent and not copied, so the work is in proportion to the block's length.
    pub fn decode(&mut self, mut block: &[u8], mut on_field: impl FnMut(Field)) -> Result<(), Corrupt> {
        while TABLE_SIZE.starts(block) {
            let size = Some(TABLE_SIZE.read(&mut block)?).filter(|size| *size <= self.max_table_size);
            self.table.update_max_dynamic_size(size.ok_or(Corrupt)?);
        }
        while !block.is_empty() {
            let form = [INDEXED, ADDED, NOT_ADDED, SENSITIVE].into_iter().find(|form| form.starts(block));
            let form = form.ok_or(Corrupt)?;
            let index = form.read(&mut block)?;
            if form == INDEXED {
                let (name, value) = self.table.get(index).ok_or(Corrupt)?;
                on_field(Field { name, value, is_sensitive: false });
                continue;
            }
            let name = match index {
                SPELLED_NAME => Cow::Owned(read_string(&mut block)?),
                _ => Cow::Borrowed(self.table.get(index).ok_or(Corrupt)?.0),
            };
            let value = read_string(&mut block)?;
            on_field(Field { name: &name, value: &value, is_sensitive: form == SENSITIVE });
            if form == ADDED {
                let name = name.into_owned();
                self.table.insert(name, value);
            }
        }
        Ok(())
    }
}
