//! The schema's types, and the way between them and the solver's.

mod convert;
mod packed;
mod part;
mod request;

pub(crate) use convert::{rejection, width_of};
pub(crate) use packed::Packed;
pub(crate) use part::encode_part;
pub(crate) use request::{BatchRequest, BatchValues, GameRequest};

#[allow(dead_code, unreachable_pub, reason = "generated")]
pub(crate) mod pb {
    tonic::include_proto!("stonegame.v1");
}

pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

pub(crate) const SERVICE: &str = pb::solver_service_server::SERVICE_NAME;
