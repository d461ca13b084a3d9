//! The sizes that small cells are rounded up to.

const SIZES: [u32; CLASS_COUNT] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 160, 192, 224, 272, 320, 384, 448, 544, 680, 840, 1056,
    1360, 1720, 2184, 2728, 3272, 4096, 4680, 5456, 6552, 8192, 10920, 16384,
];
pub const CLASS_COUNT: usize = 36;
/// Larger cells get blocks of their own.
pub const MAX_SMALL: u32 = SIZES[CLASS_COUNT - 1];

const CLASS_BY_WORDS: [u8; MAX_SMALL as usize / 8 + 1] = {
    let mut table = [0; MAX_SMALL as usize / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words as u32 * 8 > SIZES[class] {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The class of cells of `size` bytes, which is at most [`MAX_SMALL`].
#[inline(always)]
pub const fn class_of(size: u32) -> usize {
    CLASS_BY_WORDS[size.div_ceil(8) as usize] as usize
}

#[inline(always)]
pub const fn class_size(class: usize) -> u32 {
    SIZES[class]
}
