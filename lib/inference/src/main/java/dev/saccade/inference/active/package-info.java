/** Active MAP inference on a graph of superpixels, after Roig, Boix, de Nijs, Ramos, Kuehnlenz and Van Gool, "Active MAP Inference in CRFs for Efficient Semantic Segmentation". Start at {@link dev.saccade.inference.active.ActiveMap}. */
@NullMarked
package dev.saccade.inference.active;

import org.jspecify.annotations.NullMarked;
