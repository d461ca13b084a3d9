//! Large numbers, as big-endian bytes: primes, and the powers that Diffie-Hellman needs.

use crate::asn1::without_leading_zeros;
use crate::{Error, Result, random_bytes, system_random};
use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, Gcd, Resize};
use crypto_primes::Flavor;
use crypto_primes::hazmat::{SetBits, SmallFactorsSieveFactory};

/// As in OpenSSL, for RSA. The time of one operation grows with the cube of the size.
pub const MAX_BITS: usize = 16384;
/// From this size on, some safe prime has both of its top bits set.
const LEAST_BITS_FOR_HIGH_SAFE_PRIME: usize = 6;

pub fn require_bounded(bits: usize) -> Result<()> {
    let too_long =
        || Error::new("ERR_OSSL_BN_BIGNUM_TOO_LONG", format!("bignum too long: the limit is {MAX_BITS} bits"));
    (bits <= MAX_BITS).then_some(()).ok_or_else(too_long)
}

pub fn bit_length(number: &[u8]) -> usize {
    let digits = without_leading_zeros(number);
    digits.first().map_or(0, |first| digits.len() * 8 - first.leading_zeros() as usize)
}

pub(crate) fn read(number: &[u8]) -> Result<BoxedUint> {
    let digits = without_leading_zeros(number);
    require_bounded(digits.len() * 8)?;
    BoxedUint::from_be_slice(digits, digits.len().max(1) as u32 * 8).map_err(Error::failed)
}

pub(crate) fn write(number: &BoxedUint) -> Vec<u8> {
    without_leading_zeros(&number.to_be_bytes()).to_vec()
}

/// `None` if the number is too large for that many bytes.
pub(crate) fn padded(number: &[u8], length: usize) -> Option<Vec<u8>> {
    let (excess, digits) = number.split_at(number.len().saturating_sub(length));
    excess.iter().all(|&byte| byte == 0).then(|| [&vec![0; length - digits.len()], digits].concat())
}

fn flavor(is_safe: bool) -> Flavor {
    if is_safe { Flavor::Safe } else { Flavor::Any }
}

/// A safe prime is twice another, plus one.
pub fn is_prime(number: &[u8], is_safe: bool) -> Result<bool> {
    Ok(crypto_primes::is_prime(flavor(is_safe), &read(number)?))
}

pub fn random_prime(bits: usize, is_safe: bool) -> Result<Vec<u8>> {
    require_bounded(bits)?;
    if bits < 2 + usize::from(is_safe) {
        return Err(Error::new("ERR_OSSL_BN_BITS_TOO_SMALL", "bits too small"));
    }
    // As in OpenSSL, the product of two then has twice the bits. Some small sizes have no safe prime that starts so.
    let top = if is_safe && bits < LEAST_BITS_FOR_HIGH_SAFE_PRIME { SetBits::Msb } else { SetBits::TwoMsb };
    let sieves =
        SmallFactorsSieveFactory::<BoxedUint>::new(flavor(is_safe), bits as u32, top).map_err(Error::failed)?;
    let passes = |_: &mut _, candidate: &BoxedUint| crypto_primes::is_prime(flavor(is_safe), candidate);
    let found = crypto_primes::sieve_and_find(&mut system_random(), sieves, passes).map_err(Error::failed)?;
    found.as_ref().map(write).ok_or_else(|| Error::failed("No prime of that size was found"))
}

/// A prime that leaves `remainder` when it is divided by `step`. Random members of that class are tried, a bounded number of times.
pub fn random_prime_in_class(bits: usize, is_safe: bool, step: &[u8], remainder: &[u8]) -> Result<Vec<u8>> {
    require_bounded(bits)?;
    let none = || Error::failed("No prime of that size leaves that remainder");
    let width = bits.max(bit_length(step)).max(bit_length(remainder)) as u32 + 1;
    let (step, remainder) =
        (read(step)?.resize(width).into_nz().into_option().ok_or_else(none)?, read(remainder)?.resize(width));
    // About one number in `bits` is prime, and one in the square of that is a safe prime.
    let attempts = 64 * bits * if is_safe { bits } else { 1 };
    let shares_factor = remainder.gcd(step.as_ref()) != BoxedUint::one();
    for _ in 0..if shares_factor { 1 } else { attempts } {
        let drawn = read(&random_number(bits)?)?.resize(width);
        let candidate = drawn.wrapping_sub(drawn.rem(&step)).wrapping_add(&remainder);
        if candidate.bit_width() as usize == bits && crypto_primes::is_prime(flavor(is_safe), &candidate) {
            return Ok(write(&candidate));
        }
    }
    Err(none())
}

/// One of exactly that many bits, or of one.
fn random_number(bits: usize) -> Result<Vec<u8>> {
    let mut number = random_bytes(bits.max(1).div_ceil(8))?;
    let top_bit = 1 << (bits.saturating_sub(1) % 8);
    number[0] = number[0] & (top_bit - 1) | top_bit;
    Ok(number)
}

/// The result is as long as the modulus. The time does not depend on the exponent's value.
pub fn power(base: &[u8], exponent: &[u8], modulus: &[u8]) -> Result<Vec<u8>> {
    let odd = read(modulus)?.into_odd().into_option().ok_or_else(|| Error::invalid_key("its modulus is even"))?;
    let base = read(base)?.rem(odd.as_nz_ref()).resize(odd.bits_precision());
    let result = BoxedMontyForm::new(base, &BoxedMontyParams::new_vartime(odd)).pow(&read(exponent)?).retrieve();
    padded(&result.to_be_bytes(), without_leading_zeros(modulus).len()).ok_or_else(Error::damaged)
}

/// A secret for Diffie-Hellman, one bit shorter than the prime.
pub fn random_exponent(prime: &[u8]) -> Result<Vec<u8>> {
    random_number(bit_length(prime).saturating_sub(1))
}

/// Diffie-Hellman. It refuses the peer's values that would fix the result.
pub fn agree(prime: &[u8], secret: &[u8], peer: &[u8]) -> Result<Vec<u8>> {
    let invalid = |why| Err(Error::new("ERR_CRYPTO_INVALID_KEYLEN", format!("Supplied key is too {why}")));
    if bit_length(peer) < 2 {
        return invalid("small");
    }
    if bit_length(peer) > bit_length(prime) || read(peer)? >= read(prime)?.wrapping_sub(BoxedUint::one()) {
        return invalid("large");
    }
    power(peer, secret, prime)
}
