"""What listeners hear and are asked: audio, corpora, loudness, the manifest, the test kinds."""
