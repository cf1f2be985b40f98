"""Fine-tuning a pretrained BART (Kim and Komachi), and comparing its layers by CKA."""
