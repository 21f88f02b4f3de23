/** Dense CRFs with Potts compatibility and Gaussian kernels: the solvers of Ajanthan, Desmaison, Bunel, Salzmann, Torr and Kumar, "Efficient Linear Programming for Dense CRFs". Start at {@link dev.saccade.inference.dense.DenseCrf}. Inside the package, an array over labels and points is planar: {@code y[label][point]}. */
@NullMarked
package dev.saccade.inference.dense;

import org.jspecify.annotations.NullMarked;
