//! Each entry point takes `count` rows of encoded bytes in contiguous columns, and returns true if
//! all are valid. Message i ends where message i + 1 starts.

mod aws_lc;
mod bls;
mod dalek;
mod secp256k1;
#[cfg(target_feature = "avx512ifma")]
mod simd;

use commonware_codec::{Copying, DecodeExt};
use commonware_cryptography::{BatchEntry, BatchVerifier};
use commonware_cryptography_curve25519::signing::{Signature, VerifyingKey};
use commonware_parallel::Sequential;

type Row<'a> = (&'a [u8; 32], &'a [u8], &'a [u8; 64]);

#[repr(C)]
pub struct Columns {
    keys: *const u8,
    messages: *const u8,
    signatures: *const [u8; 64],
    count: usize,
    key_size: usize,
    starts: *const usize,
}

// SAFETY: the caller passes three live arrays of `count` rows, and `count + 1` starts.
impl Columns {
    fn key(&self, i: usize) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.keys.add(self.key_size * i), self.key_size) }
    }

    /// Returns signature i of a column of 64-byte signatures.
    fn signature(&self, i: usize) -> &[u8; 64] {
        unsafe { &*self.signatures.add(i) }
    }

    fn message(&self, i: usize) -> &[u8] {
        unsafe {
            let (start, end) = (*self.starts.add(i), *self.starts.add(i + 1));
            std::slice::from_raw_parts(self.messages.add(start), end - start)
        }
    }

    /// Iterates over the rows, which must have 32-byte keys and 64-byte signatures.
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.count)
            .map(|i| (self.key(i).try_into().unwrap(), self.message(i), self.signature(i)))
    }
}

/// commonware signs `length(namespace) || namespace || message`, so a standard signature on
/// bytes that start with zero is its signature on the rest under the empty namespace.
#[unsafe(no_mangle)]
pub extern "C" fn commonware(columns: &Columns) -> bool {
    let rows: Vec<_> = columns
        .rows()
        .map(|(key, message, signature)| {
            let key = VerifyingKey::decode(Copying(&key[..])).unwrap();
            (key, &message[1..], Signature::decode(Copying(&signature[..])).unwrap())
        })
        .collect();
    VerifyingKey::verify_batch(
        &mut rand::rng(),
        &rows,
        |_, (public_key, message, signature)| BatchEntry {
            namespace: &[],
            message,
            public_key,
            signature,
        },
        &Sequential,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn zebra(columns: &Columns) -> bool {
    use ed25519_zebra::{Signature, VerificationKeyBytes, batch};
    let mut verifier = batch::Verifier::new();
    for (key, message, signature) in columns.rows() {
        verifier.queue((VerificationKeyBytes::from(*key), Signature::from(*signature), message));
    }
    verifier.verify(rand::rng()).is_ok()
}
