"""all-MiniLM-L6-v2 for LangChain, in its ONNX form, which needs no PyTorch."""

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub.utils import disable_progress_bars
from langchain_core.embeddings import Embeddings

MODEL = "Xenova/all-MiniLM-L6-v2"

disable_progress_bars()
TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), dim=384)


class MiniLM(Embeddings):
    def __init__(self) -> None:
        self._model = TextEmbedding(MODEL)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [vector.tolist() for vector in self._model.embed(texts, batch_size=16)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
