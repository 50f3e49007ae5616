//! Entry points for blst. Its keys and signatures have 48 or 96 bytes.

use crate::Columns;
use blst::{BLST_ERROR, blst_scalar, min_pk};
use std::slice::from_raw_parts;

macro_rules! batch_entry {
    ($name:ident, $variant:ident, $key_size:expr, $signature_size:expr, $tag:expr, $bits:expr) => {
        #[unsafe(no_mangle)]
        pub extern "C" fn $name(columns: &Columns) -> bool {
            use blst::$variant::{PublicKey, Signature};
            // SAFETY: the caller passes three live arrays of `count` rows of these sizes.
            let split_rows = |start: *const u8, size| unsafe {
                from_raw_parts(start, size * columns.count).chunks(size)
            };
            let keys: Vec<_> = split_rows(columns.keys, $key_size)
                .map(|bytes| PublicKey::uncompress(bytes).unwrap())
                .collect();
            let signatures: Vec<_> = split_rows(columns.signatures.cast(), $signature_size)
                .map(|bytes| Signature::uncompress(bytes).unwrap())
                .collect();
            let messages: Vec<_> = (0..columns.count).map(|i| columns.message(i)).collect();
            let mut randomizers = vec![blst_scalar::default(); columns.count];
            for scalar in &mut randomizers {
                scalar.b[..$bits / 8].copy_from_slice(&rand::random::<[u8; $bits / 8]>());
            }
            let (keys, signatures): (Vec<_>, Vec<_>) = keys.iter().zip(&signatures).unzip();
            let outcome = Signature::verify_multiple_aggregate_signatures(
                &messages, $tag, &keys, true, &signatures, true, &randomizers, $bits,
            );
            outcome == BLST_ERROR::BLST_SUCCESS
        }
    };
}

const DST_G1: &[u8] = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_";
const DST_G2: &[u8] = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";

batch_entry!(blst_min_pk, min_pk, 48, 96, DST_G2, 64);
batch_entry!(blst_min_pk_128, min_pk, 48, 96, DST_G2, 128);
batch_entry!(blst_min_sig, min_sig, 96, 48, DST_G1, 64);

/// Verifies the rows one at a time, which needs no randomizers.
#[unsafe(no_mangle)]
pub extern "C" fn blst_single_min_pk(columns: &Columns) -> bool {
    // SAFETY: the caller passes `count` signatures of 96 bytes.
    let signatures = unsafe { from_raw_parts(columns.signatures.cast(), 96 * columns.count) };
    signatures.chunks(96).enumerate().all(|(i, bytes)| {
        let key = min_pk::PublicKey::uncompress(columns.key(i)).unwrap();
        let signature = min_pk::Signature::uncompress(bytes).unwrap();
        signature.verify(true, columns.message(i), DST_G2, &[], &key, true)
            == BLST_ERROR::BLST_SUCCESS
    })
}

/// Decodes and validates the keys for `blst_verify_aggregate`. The result is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn blst_decode_keys(columns: &Columns) -> Box<Vec<min_pk::PublicKey>> {
    let decode_key = |i| min_pk::PublicKey::key_validate(columns.key(i)).unwrap();
    Box::new((0..columns.count).map(decode_key).collect())
}

/// Verifies that `signature` is the aggregate of a signature on `message` by each of `keys`.
#[unsafe(no_mangle)]
pub extern "C" fn blst_verify_aggregate(
    keys: &Vec<min_pk::PublicKey>,
    message: &[u8; 32],
    signature: &[u8; 96],
) -> bool {
    let keys: Vec<_> = keys.iter().collect();
    let signature = min_pk::Signature::uncompress(signature).unwrap();
    signature.fast_aggregate_verify(true, message, DST_G2, &keys) == BLST_ERROR::BLST_SUCCESS
}
