"""The tools' arguments. Only the adapters import this: both frameworks bring pydantic."""

from pydantic import BaseModel, Field


class SearchInput(BaseModel):
    query: str = Field(description="What to look for, in the words that the documents would use.")


class ReadInput(BaseModel):
    id: str = Field(
        description="A document's id, with or without a range: 004218 or 004218#120:480."
    )


class ReportInput(BaseModel):
    ids: list[str] = Field(description="The ids of the documents that help, most helpful first.")
