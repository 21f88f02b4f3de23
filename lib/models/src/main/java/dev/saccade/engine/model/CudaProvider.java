package dev.saccade.engine.model;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtProvider;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.providers.OrtCUDAProviderOptions;

/** Sets up ONNX Runtime's CUDA provider for inputs of many sizes. */
final class CudaProvider {
    private CudaProvider() {}

    static void addTo(OrtSession.SessionOptions options) {
        if (!OrtEnvironment.getAvailableProviders().contains(OrtProvider.CUDA)) {
            throw new ModelException(
                    "this build has no CUDA provider; build it with Maven's -Pgpu profile (see docs/runtimes.md)");
        }
        try (OrtCUDAProviderOptions cuda = new OrtCUDAProviderOptions(0)) {
            // Every convolution's algorithm is chosen again when the input's size changes, so the choice must be quick.
            // EXHAUSTIVE, which applies if none is set, is slow to choose, and DEFAULT takes slow fallback kernels.
            cuda.add("cudnn_conv_algo_search", "HEURISTIC");
            options.addCUDA(cuda);
        } catch (OrtException e) {
            throw new ModelException(
                    "CUDA did not start; it needs an NVIDIA driver, CUDA and cuDNN: " + e.getMessage(), e);
        }
    }
}
