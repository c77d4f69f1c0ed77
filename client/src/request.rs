//! Any of the daemon's calls, as one value that can be sent again.

use fuse_proto::fuse_client::FuseClient;
use fuse_proto::{Caller, Event};
use prost::Message;
use tonic::transport::Channel;
use tonic::{Status, Streaming};

macro_rules! declare_request {
    ($($name:ident: fn $method:ident($request:ident) -> $stream:ident;)*) => {
        #[derive(Clone)]
        pub enum Request {
            $($name(fuse_proto::$request)),*
        }

        $(impl From<fuse_proto::$request> for Request {
            fn from(request: fuse_proto::$request) -> Self {
                Self::$name(request)
            }
        })*

        impl Request {
            pub(crate) fn set_caller(&mut self, caller: Caller) {
                match self {
                    $(Self::$name(request) => request.caller = Some(caller)),*
                }
            }

            pub(crate) fn encoded_len(&self) -> usize {
                match self {
                    $(Self::$name(request) => request.encoded_len()),*
                }
            }

            pub(crate) async fn send(self, channel: Channel) -> Result<Streaming<Event>, Status> {
                let mut client = FuseClient::new(channel).max_decoding_message_size(usize::MAX);
                match self {
                    $(Self::$name(request) => Ok(Box::pin(client.$method(request)).await?.into_inner())),*
                }
            }
        }
    };
}

fuse_proto::for_each_call!(declare_request);
