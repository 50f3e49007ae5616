//! Entry points for AWS-LC, which verifies one signature at a time. ECDSA signatures are r||s.

use crate::Columns;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, ED25519, UnparsedPublicKey};

#[unsafe(no_mangle)]
pub extern "C" fn aws_lc_ed25519(columns: &Columns) -> bool {
    columns.rows().all(|(key, message, signature)| {
        UnparsedPublicKey::new(&ED25519, key).verify(message, signature).is_ok()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aws_lc_p256(columns: &Columns) -> bool {
    (0..columns.count).all(|i| {
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, columns.key(i))
            .verify(columns.message(i), columns.signature(i))
            .is_ok()
    })
}
