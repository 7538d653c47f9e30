"""The multitask attention-biLSTM-CRF, in torch."""
