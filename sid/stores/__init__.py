"""The interface that every store implements, and the parts to build one from."""

from sid.stores._allocator import allocate
from sid.stores._codec import check_version, decode_record, digest, encode_record, reading
from sid.stores._family import KEY_SEPARATOR, Draft, Family, Record, Store, keyed_name
from sid.stores._memory import MemoryFamily
from sid.stores._plain import plain_metadata

__all__ = [
    "KEY_SEPARATOR",
    "Draft",
    "Family",
    "MemoryFamily",
    "Record",
    "Store",
    "allocate",
    "check_version",
    "decode_record",
    "digest",
    "encode_record",
    "keyed_name",
    "plain_metadata",
    "reading",
]
