"""SugarCrepe: captions of photographs against hard negatives."""
