tula mote ripe suto kabu
ripe roki dibe tagu
sofa kabu boku ripe
sade sofa ripe nefu kenu
fepi mote suto meli doru roki
tagu nafo meli suto boku
nefu kenu loti fepi sofa
sade nibi tula boku
sade roki tagu tula
meli midu nafo roki maga
