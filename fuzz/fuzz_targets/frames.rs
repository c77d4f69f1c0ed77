//! Whatever a compiler host might write to its output.
#![no_main]

use fuse_server::frames;
use fuse_server::protocol::{BoundFile, Checked, Loaded, Refactored, Reply, Upgraded};
use futures_util::FutureExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;

fn read<T: DeserializeOwned>(stream: &mut &[u8]) -> Option<T> {
    frames::read(stream).now_or_never().expect("memory never blocks")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut stream = bytes;
    while let Some(length) = stream.first_chunk().map(|prefix| u32::from_le_bytes(*prefix) as usize) {
        let before = stream.len();
        let Some(_) = read::<Reply>(&mut stream) else { break };
        assert_eq!(before - stream.len(), 4 + length, "a frame takes its own bytes and no others");
    }

    // Random bytes seldom have the right length in front, so they are tried as a body too.
    let framed = [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    if let Some(Reply { result, .. }) = read(&mut &framed[..]) {
        let _ = (Loaded::deserialize(&result), Checked::deserialize(&result), Vec::<BoundFile>::deserialize(&result));
        let _ = (Refactored::deserialize(&result), Upgraded::deserialize(&result));
    }
    let overlong = [&(bytes.len() as u32 + 1).to_le_bytes(), bytes].concat();
    assert!(read::<Reply>(&mut &overlong[..]).is_none(), "a frame that was cut short is no reply");

    let text = String::from_utf8_lossy(bytes);
    let sent = frames::encode(&text).expect("text is JSON");
    assert_eq!(read::<String>(&mut &sent[..]).as_deref(), Some(&*text));
});
