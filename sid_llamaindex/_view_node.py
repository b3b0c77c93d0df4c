"""A node that shows a model its view."""

from typing import Any

from llama_index.core.base.llms.types import BaseContentBlock, TextBlock
from llama_index.core.schema import BaseNode, MetadataMode, TextNode


class ViewNode(TextNode):
    """To a model it is its view. To a UI it is the original text and metadata."""

    view: str | None = None

    @classmethod
    def of(cls, node: BaseNode, view: str | None) -> "ViewNode":
        shared = {name: value for name, value in node if name in TextNode.model_fields}
        own: dict[str, Any] = {
            "text": node.get_content(),
            "view": view,
            "metadata": dict(node.metadata),
            "relationships": dict(node.relationships),
            "excluded_embed_metadata_keys": list(node.excluded_embed_metadata_keys),
            # This still holds if another component rebuilds the node as a plain one.
            "excluded_llm_metadata_keys": list(node.metadata),
        }
        return cls.model_construct(**shared | own)

    @classmethod
    def class_name(cls) -> str:
        return "SidViewNode"

    def get_content(self, metadata_mode: MetadataMode = MetadataMode.NONE) -> str:
        if metadata_mode == MetadataMode.LLM and self.view is not None:
            return self.view
        return super().get_content(metadata_mode)

    def get_content_blocks(
        self, metadata_mode: MetadataMode = MetadataMode.NONE
    ) -> list[BaseContentBlock]:
        if metadata_mode == MetadataMode.LLM and self.view is not None:
            return [TextBlock(text=self.view)]
        return super().get_content_blocks(metadata_mode)

    def __setattr__(self, name: str, value: Any) -> None:
        # A later post-processor that redacts the text must not be bypassed by a stale view.
        if name == "text":
            self.view = None
        super().__setattr__(name, value)
