"""What each setting keeps and costs, on the user's own retriever and questions."""

from sid._evaluation.evaluation import Evaluation
from sid._evaluation.questions import Question
from sid._evaluation.running import aevaluate, evaluate
from sid._evaluation.settings import Setting

__all__ = ["Evaluation", "Question", "Setting", "aevaluate", "evaluate"]
