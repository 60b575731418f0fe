"""The kinds of listening test, each a declaration that the site and the analysis both read."""

from dataclasses import dataclass
from typing import Literal

from stimuli.systems import ANCHOR35, ANCHOR70, SOURCE


@dataclass(frozen=True)
class Scale:
    """The scores that a judgement can have, and the words shown for them, lowest first.

    Sliders divide the range into equal bands, one for each label. A category scale has one label
    for each whole score. A choice has none: 1 means that `system` won, or in ABX a right answer.
    """

    low: int
    high: int
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Kind:
    """What one kind of test plays and asks."""

    name: str
    title: str
    shape: Literal["sliders", "choice", "category"]
    # Systems judged in one trial: each alone, two against each other, or all side by side.
    systems: Literal["one", "two", "all"]
    # What plays beside them: nothing, the labelled reference, or X as a copy of one of the two.
    reference: Literal["none", "open", "copy"]
    scale: Scale
    question: str
    instructions: str
    # What is judged, which decides the clip that is plainly worse in a gold trial.
    judges: Literal["quality", "speaker", "difference"] = "quality"
    # Hidden beside the systems and the hidden reference, where the study has them.
    anchors: tuple[str, ...] = ()


_QUALITY = ("Bad", "Poor", "Fair", "Good", "Excellent")
_CHOICE = Scale(0, 1)

_DECLARED = (
    Kind(
        name="mushra-quality",
        title="Sound quality",
        shape="sliders",
        systems="all",
        reference="open",
        scale=Scale(0, 100, _QUALITY),
        question="How good is the sound quality of each clip?",
        instructions="Play the reference, then play and rate every clip. Give at least one 100.",
        anchors=(ANCHOR35, ANCHOR70),
    ),
    Kind(
        name="mushra-individuality",
        title="Speaker likeness",
        shape="sliders",
        systems="all",
        reference="open",
        scale=Scale(0, 100, ("Very different", "Different", "Similar", "Very similar", "Same")),
        question="How much does each clip sound like the reference speaker?",
        instructions="Judge who is speaking and ignore sound quality. Give at least one 100.",
        judges="speaker",
        anchors=(SOURCE,),  # a low-passed target is still the target
    ),
    Kind(
        name="xab",
        title="Closer voice",
        shape="choice",
        systems="two",
        reference="open",
        scale=_CHOICE,
        question="Which sounds more like the speaker in X?",
        instructions="Play X, A and B. Judge who is speaking and ignore sound quality.",
        judges="speaker",
    ),
    Kind(
        name="ab",
        title="Preference",
        shape="choice",
        systems="two",
        reference="none",
        scale=_CHOICE,
        question="Which has the better sound quality?",
        instructions="Play A and B, then choose. If they seem equal, go with your first feeling.",
    ),
    Kind(
        name="abx",
        title="Telling apart",
        shape="choice",
        systems="two",
        reference="copy",
        scale=_CHOICE,
        question="Is X the same as A or as B?",
        instructions="X is an exact copy of one of them. If you cannot tell, guess.",
        judges="difference",
    ),
    Kind(
        name="mos",
        title="Overall quality",
        shape="category",
        systems="one",
        reference="none",
        scale=Scale(1, 5, _QUALITY),
        question="How good is the quality of this clip?",
        instructions="Play the clip, then choose the word that fits it best.",
    ),
    Kind(
        name="dmos",
        title="Degradation",
        shape="category",
        systems="one",
        reference="open",
        scale=Scale(
            1,
            5,
            (
                "Very annoying",
                "Annoying",
                "Slightly annoying",
                "Audible but not annoying",
                "Inaudible",
            ),
        ),
        question="How does the clip's degradation sound beside the reference?",
        instructions="Play the reference first, then the clip.",
    ),
    Kind(
        name="cmos",
        title="Comparison",
        shape="category",
        systems="two",
        reference="none",
        scale=Scale(
            -3,
            3,
            (
                "Much worse",
                "Worse",
                "Slightly worse",
                "About the same",
                "Slightly better",
                "Better",
                "Much better",
            ),
        ),
        question="How is the quality of B compared with A?",
        instructions="Play A and B, then rate B against A.",
    ),
    Kind(
        name="similarity",
        title="Same speaker",
        shape="category",
        systems="one",
        reference="open",
        scale=Scale(
            1, 4, ("Different, sure", "Different, not sure", "Same, not sure", "Same, sure")
        ),
        question="Is the same person speaking in both?",
        instructions="Play the reference and the clip. Ignore sound quality.",
        judges="speaker",
    ),
)

KINDS = {kind.name: kind for kind in _DECLARED}
