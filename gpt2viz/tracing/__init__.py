"""Run a network under hooks: recording, interventions, generation and `lm_head` replacement."""
