"""The `[classifier]` table of the config: which classifier runs, and the textbook's options."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from dechaff.core.settings import Section

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Lowered = Annotated[str, AfterValidator(str.lower)]


class ClassifierSettings(Section):
    """`method = "multinomial"` with `starter = false` is the plain textbook classifier."""

    starter: bool = Field(
        default=True, description="Begin from the examples that ship with dechaff."
    )
    method: Literal["reweighted", "multinomial", "complement"] = Field(
        default="reweighted",
        description="reweighted is the accurate one. The other two are textbook naive Bayes on "
        "words, and the keys below are theirs alone.",
    )
    counting: Literal["frequency", "presence"] = Field(
        default="frequency", description="Count a word each time, or once a message."
    )
    alpha: Positive = Field(default=1.0, description="Smoothing: Laplace at 1, else Lidstone.")
    prior: Literal["learned", "uniform"] | dict[Lowered, Positive] = Field(
        default="learned",
        description="learned, uniform, or a share for each category, such as { normal = 0.9, "
        "spam = 0.1 }; a category left out gets the smallest. Complement Bayes uses no prior.",
    )
    smooth_prior: bool = Field(default=False, description="Smooth a learned prior by alpha too.")
    normalise_weights: bool = Field(
        default=False, description="Scale each category's complement weights to a sum of one."
    )
    margin: Literal["difference", "relative"] = Field(
        default="difference",
        description="difference is unwanted - normal; relative divides that by abs(unwanted).",
    )
    keep_symbols: bool = Field(default=True, description="Count symbols such as ! and 【.")
    keep_numbers: frozenset[str] = Field(
        default=frozenset({"110", "119", "120", "911", "10086", "12306"}),
        description="Numbers that count as words. Years always do, and other numbers never.",
    )
    stop_words: frozenset[Lowered] = Field(default=frozenset(), description="Words to ignore.")
    stop_words_file: Path | None = Field(
        default=None, description="A UTF-8 file of more words to ignore, one a line."
    )
    shortest_word: int = Field(
        default=1, ge=1, description="Ignore words of fewer characters than this."
    )
    drop_most_frequent: int = Field(
        default=0, ge=0, description="Ignore this many of the lessons' most frequent words."
    )
    user_dictionary: Path | None = Field(
        default=None, description="A jieba dictionary of Chinese words to keep whole, one a line."
    )
    tokenizer: str | None = Field(
        default=None,
        pattern=r"^[\w.]+:\w+$",
        description="Your own tokenizer, as module:function. It takes a message's text and "
        "returns its words.",
    )

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        changed = [
            name
            for name, field in type(self).model_fields.items()
            if name not in ("starter", "method") and getattr(self, name) != field.default
        ]
        if changed and self.method == "reweighted":
            raise ValueError(
                f'{", ".join(changed)}: for method = "multinomial" or "complement" only'
            )
        if self.normalise_weights and self.method != "complement":
            raise ValueError('normalise_weights: for method = "complement" only')
        return self
