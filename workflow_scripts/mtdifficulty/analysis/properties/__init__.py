"""Do properties of the target language explain the scores? (Hirak et al.)"""
