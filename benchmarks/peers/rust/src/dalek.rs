//! Entry points for ed25519-dalek.

use crate::Columns;
use ed25519_dalek::{Signature, Verifier, VerifyingKey, verify_batch};

#[unsafe(no_mangle)]
pub extern "C" fn dalek_batch(columns: &Columns) -> bool {
    let (keys, messages, signatures): (Vec<_>, Vec<_>, Vec<_>) = columns
        .rows()
        .map(|(key, message, signature)| {
            (VerifyingKey::from_bytes(key).unwrap(), message, Signature::from_bytes(signature))
        })
        .collect();
    verify_batch(&messages, &signatures, &keys).is_ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn dalek_single(columns: &Columns) -> bool {
    columns.rows().all(|(key, message, signature)| {
        let key = VerifyingKey::from_bytes(key).unwrap();
        key.verify(message, &Signature::from_bytes(signature)).is_ok()
    })
}
