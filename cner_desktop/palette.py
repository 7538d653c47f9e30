"""The colours that labels are given, in the window and on an exported page."""

# Okabe and Ito's, which stay distinct under the common kinds of colour blindness.
PALETTE = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C8400", "#777777")
