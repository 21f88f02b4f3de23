package dev.saccade.tflite;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The main graph of a TFLite file. The field numbers are those of TFLite's {@code schema.fbs}.
 *
 * @param operators in the order in which they run
 */
record TfliteGraph(Tensor input, Tensor output, List<Operator> operators) {
    /** The built-in operators, in the order of their numbers. */
    private static final List<String> NAMES = List.of("""
            ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP
            FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC
            LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX
            SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD
            UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE
            UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX
            DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER
            GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL
            NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT
            LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE
            RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2
            ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND
            HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY
            SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D
            IMAG REAL COMPLEX_ABS HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL
            CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL
            BUCKETIZE RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD
            UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR
            RIGHT_SHIFT
            """.split("\\s+"));

    static TfliteGraph read(byte[] file) {
        if (file.length < 8 || !new String(file, 4, 4, US_ASCII).equals("TFL3")) {
            throw new TfliteException("is not a TFLite file");
        }
        FlatTable model = FlatTable.root(file);
        List<String> names = model.tables(1).stream().map(TfliteGraph::nameOf).toList();
        List<FlatTable> buffers = model.tables(4);
        FlatTable graph = model.tables(2).get(0);
        List<Tensor> tensors = graph.tables(0).stream()
                .map(table -> new Tensor(table, buffers))
                .toList();
        List<Tensor> inputs = select(tensors, graph.ints(1));
        List<Tensor> outputs = select(tensors, graph.ints(2));
        if (inputs.size() != 1 || outputs.size() != 1 || inputs.get(0).shape().size() != 4) {
            throw new TfliteException("must take one image and give one map of classes, but takes "
                    + inputs.stream().map(Tensor::shape).toList() + " and gives "
                    + outputs.stream().map(Tensor::shape).toList());
        }
        List<Operator> operators = graph.tables(3).stream()
                .map(table -> new Operator(
                        names.get(table.int32(0)),
                        select(tensors, table.ints(1)),
                        select(tensors, table.ints(2)),
                        table.table(4),
                        table.vector(5, 1)))
                .toList();
        return new TfliteGraph(inputs.get(0), outputs.get(0), operators);
    }

    /** Numbers up to 127 may be in an older field of one byte. */
    private static String nameOf(FlatTable operatorCode) {
        int code = Math.max(operatorCode.int8(0), operatorCode.int32(3));
        String name = code < NAMES.size() ? NAMES.get(code) : "operator " + code;
        return name.equals("CUSTOM") ? operatorCode.text(1) : name;
    }

    private static List<Tensor> select(List<Tensor> tensors, List<Integer> indices) {
        return indices.stream().filter(index -> index >= 0).map(tensors::get).toList();
    }

    /** The operator that gives the output, unless that is the input. */
    Optional<Operator> last() {
        return operators.isEmpty() ? Optional.empty() : Optional.of(operators.get(operators.size() - 1));
    }

    /** The part of this graph that a tensor depends on, with that as its output. */
    TfliteGraph upTo(Tensor wanted) {
        Set<Tensor> needed = new HashSet<>(Set.of(wanted));
        Deque<Operator> kept = new ArrayDeque<>();
        for (int i = operators.size() - 1; i >= 0; i--) {
            Operator operator = operators.get(i);
            if (operator.outputs().stream().anyMatch(needed::contains)) {
                needed.addAll(operator.inputs());
                kept.addFirst(operator);
            }
        }
        return new TfliteGraph(input, wanted, List.copyOf(kept));
    }
}
