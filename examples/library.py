"""Real text to search, from the Python language reference or a folder, and its size in tokens."""

from pathlib import Path
from pydoc_data.topics import topics

from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core.utils import get_tokenizer

SUFFIXES = (".txt", ".md", ".rst")


def count_tokens(text: str) -> int:
    """In cl100k, which llama-index-core bundles."""
    return len(get_tokenizer()(text))


def python_reference() -> list[Document]:
    # This topic repeats several others.
    return _chunks({name: text for name, text in topics.items() if name != "compound"})


def folder_of_text(folder: Path, encoding: str = "utf-8-sig") -> list[Document]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
    chunks = _chunks({str(path.relative_to(folder)): _read(path, encoding) for path in paths})
    if not chunks:
        raise ValueError(f"found no text in any {', '.join(SUFFIXES)} file under {folder}")
    return chunks


def _read(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding)
    except UnicodeError as error:
        raise ValueError(f"cannot read {path} ({error}); name its --encoding") from None


def _chunks(texts: dict[str, str]) -> list[Document]:
    splitter = RecursiveCharacterTextSplitter(chunk_size=4000, chunk_overlap=800)
    metadata = [{"title": name, "source": name} for name in texts]
    return splitter.create_documents(list(texts.values()), metadata)
