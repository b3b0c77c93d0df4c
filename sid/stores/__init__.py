"""The interface that every store implements, and the parts to build one from."""

from sid.stores._allocator import allocate
from sid.stores._codec import check_version, decode_record, digest, encode_record, reading
from sid.stores._family import KEY_SEPARATOR, TEXT_FIELD, Draft, Family, Record, Store, keyed_name
from sid.stores._memory import MemoryFamily
from sid.stores._packing import inflate, pack, unpack
from sid.stores._plain import plain_metadata
from sid.stores._restored import LayeredFamily, RestoredFamily

__all__ = [
    "KEY_SEPARATOR",
    "TEXT_FIELD",
    "Draft",
    "Family",
    "LayeredFamily",
    "MemoryFamily",
    "Record",
    "RestoredFamily",
    "Store",
    "allocate",
    "check_version",
    "decode_record",
    "digest",
    "encode_record",
    "inflate",
    "keyed_name",
    "pack",
    "plain_metadata",
    "reading",
    "unpack",
]
