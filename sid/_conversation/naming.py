"""Gives a search's documents their ids."""

from collections.abc import Iterator, Sequence

from sid._conversation.history import History
from sid._hits import fields_of, text_of
from sid._presenting.candidates import Candidate
from sid._presenting.identity import identify, identify_as_version_1
from sid._presenting.presenter import Presenter
from sid.stores import Draft, Family, Record


def name_all(
    candidates: Sequence[Candidate], family: Family, history: History, presenter: Presenter
) -> list[Record]:
    """Store those that are new. An id follows from the document, so replays and restarts agree."""

    def free_ids(candidate: Candidate) -> Iterator[str]:
        ids = family.id_stream.derived(candidate.data_id)
        return (id_ for id_ in ids if history.lets_name(id_, candidate.text))

    if family.may_hold_version_1:
        candidates = _as_filed_before(candidates, family, presenter)
    drafts = [Draft(c.data_id, c.document, c.origin, free_ids(c)) for c in candidates]
    return [draft.record(id_) for draft, id_ in zip(drafts, family.claim(drafts), strict=True)]


def _as_filed_before(
    candidates: Sequence[Candidate], family: Family, presenter: Presenter
) -> list[Candidate]:
    """A document that format version 1 stored keeps its id, if it is the same by today's rule."""

    def is_same(record: Record | None, candidate: Candidate) -> bool:
        if record is None:
            return False
        metadata = record.origin["metadata"] if record.origin else fields_of(record)
        options = presenter.identity_fields, presenter.display_fields or ()
        data_id = identify(text_of(record), metadata, candidate.hit.source_id, *options)
        return data_id == candidate.data_id

    filed: list[Candidate] = []
    for candidate in candidates:
        keys = ["title"] if presenter.display_fields is None else presenter.display_fields
        fields = {key: value for key in keys if (value := candidate.fields.get(key))}
        data_id = identify_as_version_1(candidate.text, candidate.metadata, fields)
        is_new = any(other.data_id == data_id for other in filed) or not is_same(
            family.get(data_id), candidate
        )
        filed.append(candidate if is_new else candidate._replace(data_id=data_id))
    return filed
