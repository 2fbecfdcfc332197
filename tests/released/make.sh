#!/bin/sh
# Writes one small model of each kind into the current folder. Run it once for each new format
# version, in a new folder beside this script, and never again for a released one.
set -eu
printf '1,1,1,0,0,0\n1,1,0,0,0,0\n0,0,0,1,1,1\n0,0,1,1,0,1\n' > bits.csv
printf 'size,colour,spin,ripe,kind\n1.5,red,1,1,a\n2.25,green,-1,0,b\n0.5,blue,1,1,a\n3.75,red,-1,0,b\n' > table.csv
short="--updates 50 --chains 4 --seed 1"
rbm train bits.csv --hidden 3 $short -o rbm.h5
rbm train bits.csv --hidden 3 --method ptt $short -o ladder.h5
rbm train table.csv --labels kind --hidden 3 $short -o typed.h5
rbm train bits.csv --hidden 4,3 $short -o dbn.h5
hopfield store bits.csv --rule hebb --thresholds 0.25 -o memory.h5
hopfield store bits.csv --rule exponential -o dense.h5
printf '6 4\n1 2 1\n2 3 -2\n4 5 3\n1 6 1\n' | hopfield import - --from gset -o sparse.h5
# Runs that were stopped part of the way, and the models that they go on to become.
for method in pcd pt ptt; do
    line="train table.csv --hidden 66 --method $method --optimizer adam --momentum 0.5 --updates 200"
    rbm $line --chains 4 --seed 1 -o "$method-whole.h5"
    python "$(dirname "$0")/stop.py" $line --chains 4 --seed 1 -o "$method.h5" || [ $? = 130 ]
done
