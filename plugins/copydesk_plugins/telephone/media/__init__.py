"""The sound of a call: 16-bit samples at 8 kHz, carried as G.711 in RTP."""
