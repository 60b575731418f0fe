"""The demo corpus: 20 sentences in four synthetic voices. `CREDITS.md` has their origin."""

from pathlib import Path

DEMO_CORPUS = Path(__file__).parent
DEMO_NOTE = "All voices in this demo are synthetic: they were made with Piper text-to-speech."
