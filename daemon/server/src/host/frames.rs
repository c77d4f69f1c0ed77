//! A frame is a JSON value behind its length as four little-endian bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_BYTES: u32 = 512 << 20;

pub fn encode(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut bytes = vec![0; 4];
    serde_json::to_writer(&mut bytes, value)?;
    let length = (bytes.len() - 4) as u32;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

/// `None` when the stream ends, or stops making sense.
pub async fn read<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> Option<T> {
    let length = stream.read_u32_le().await.ok().filter(|length| *length <= MAX_BYTES)?;
    // Grown as bytes arrive, since stray output reads as a huge length.
    let mut body = Vec::new();
    stream.take(length.into()).read_to_end(&mut body).await.ok().filter(|read| *read == length as usize)?;
    serde_json::from_slice(&body).ok()
}
