package dev.saccade.ingest.source.http;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProxySelector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * The HTTP requests of one source, with their login, cookies and kept-alive connections.
 *
 * <p>FFmpeg's own HTTP client is not used. It cannot use the JVM's trust store, does not check the certificates of HLS
 * segments, and reports most failures as "Input/output error".
 */
final class HttpSession implements AutoCloseable {
    private static final Pattern URL = Pattern.compile("(?is)(https?://)(?:[^/?#]*@)?([^/?#@]+)([^#]*).*");
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MAX_REDIRECTS = 8;
    private static final List<String> CLIENT_DIGESTS =
            List.of("MD5", "MD5-sess", "SHA-256", "SHA-256-sess", "SHA-512-256", "SHA-512-256-sess");

    private final Address address;
    private final CloseableHttpClient client;
    private final HttpClientContext context = HttpClientContext.create();
    /** Why the last response's challenges cannot be answered, if that is so. */
    private volatile Optional<String> loginObstacle = Optional.empty();

    HttpSession(Address address, Address.Interpretation interpretation, Trust trust, Duration timeout) {
        this.address = address;
        // A socket that comes from a channel ends its wait when the thread is interrupted; a plain one does not.
        var sockets = new DefaultHttpClientConnectionOperator(
                proxy -> SocketChannel.open().socket(),
                null,
                null,
                scheme -> scheme.equals("https")
                        ? new DefaultClientTlsStrategy(trust.context(), HostnameVerificationPolicy.BUILTIN, null)
                        : null);
        var pool = new PoolingHttpClientConnectionManager(
                sockets, PoolConcurrencyPolicy.STRICT, PoolReusePolicy.LIFO, null, null);
        pool.setDefaultSocketConfig(
                SocketConfig.custom().setSoTimeout(Timeout.of(timeout)).build());
        pool.setDefaultConnectionConfig(ConnectionConfig.custom()
                .setConnectTimeout(Timeout.of(timeout))
                .setSocketTimeout(Timeout.of(timeout))
                .build());
        client = HttpClients.custom()
                .setConnectionManager(pool)
                .setProxySelector(ProxySelector.getDefault())
                .setUserAgent("Saccade")
                .disableRedirectHandling()
                .setRetryStrategy(new RetryClosedConnection())
                .addResponseInterceptorLast((response, entity, unused) -> keepAnswerableChallenges(response))
                .setDefaultCredentialsProvider(
                        (scope, unused) -> !interpretation.login().isEmpty() && mayLogIn(scope)
                                ? new UsernamePasswordCredentials(
                                        interpretation.user(),
                                        interpretation.password().toCharArray())
                                : null)
                .build();
    }

    private void keepAnswerableChallenges(HttpResponse response) {
        Challenges challenges = Challenges.of(
                Stream.of(response.getHeaders(Challenges.HEADER))
                        .map(Header::getValue)
                        .toList(),
                CLIENT_DIGESTS);
        loginObstacle = challenges.obstacle();
        response.removeHeaders(Challenges.HEADER);
        challenges.answerable().forEach(challenge -> response.addHeader(Challenges.HEADER, challenge));
    }

    /** The login goes only to the server that the user named, or to that host's HTTPS side. */
    private boolean mayLogIn(AuthScope scope) {
        return address.host().equalsIgnoreCase(scope.getHost())
                && ("https".equals(scope.getProtocol())
                        || scope.getPort() == hostOf(address).getPort());
    }

    private static HttpHost hostOf(Address server) {
        int standardPort = server.scheme().equals("https") ? 443 : 80;
        return new HttpHost(server.scheme(), server.host(), server.port() < 0 ? standardPort : server.port());
    }

    /** Sends a GET, follows redirects, and returns a successful response or throws {@link SourceException}. */
    Response get(String url, Map<String, String> headers) {
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            Response response = send(url, headers);
            if (response.status() / 100 == 2) {
                return response;
            }
            response.close();
            if (response.status() == 401 && loginObstacle.isPresent()) {
                throw new SourceException(loginObstacle.get());
            } else if (!REDIRECTS.contains(response.status())
                    || response.header("Location").isEmpty()) {
                throw new SourceException(
                        Causes.ofStatus(response.status()), SourceException.Remedy.OTHER_INTERPRETATION);
            }
            url = resolve(url, response.header("Location"));
        }
        throw new SourceException("it redirects more than " + MAX_REDIRECTS + " times");
    }

    private Response send(String url, Map<String, String> headers) {
        Matcher parts = split(url);
        HttpGet request = new HttpGet("/");
        try {
            Address server = Address.parse(parts.group(1) + parts.group(2));
            if (address.scheme().equals("https") && !server.scheme().equals("https")) {
                throw new SourceException("it leads from https:// to http://, which has no certificate to check");
            }
            String target = Address.encodeTarget(parts.group(3));
            request.setPath(target.startsWith("/") ? target : "/" + target);
            request.setHeader("Accept", "*/*");
            request.setHeader("Accept-Encoding", "identity");
            if (server.port() < 0) {
                request.setHeader("Host", server.hostAndPort());
            }
            headers.forEach(request::setHeader);
            ClassicHttpResponse answer = client.executeOpen(hostOf(server), request, context);
            InputStream body = answer.getEntity() == null
                    ? InputStream.nullInputStream()
                    : answer.getEntity().getContent();
            return new Response(url, answer, body, request::cancel);
        } catch (IOException | IllegalArgumentException | IllegalStateException e) {
            request.cancel();
            // Not kept as the cause, since its message may quote the URL.
            throw new SourceException(Causes.of(e));
        }
    }

    private static Matcher split(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new SourceException("it leads to something that is not an http:// or https:// address");
        }
        return parts;
    }

    /** Resolves a link. {@link java.net.URI} would refuse characters that cameras use, such as | and [. */
    static String resolve(String base, String link) {
        Matcher parts = split(base);
        String origin = parts.group(1) + parts.group(2);
        String path = parts.group(3).split("\\?", 2)[0];
        if (link.matches("(?s)[A-Za-z][A-Za-z0-9+.-]*:.*")) {
            return link;
        } else if (link.startsWith("//")) {
            return parts.group(1) + link.substring(2);
        } else if (link.startsWith("?")) {
            return origin + path + link;
        }
        String linkPath = link.split("[?#]", 2)[0];
        String folder = link.startsWith("/") ? "" : path.isEmpty() ? "/" : path.substring(0, path.lastIndexOf('/') + 1);
        return origin + withoutDotSegments(folder + linkPath) + link.substring(linkPath.length());
    }

    /** RFC 3986, 5.2.4, for a path that starts with a slash. */
    private static String withoutDotSegments(String path) {
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : path.substring(1).split("/", -1)) {
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!segment.equals(".")) {
                kept.add(segment);
            }
        }
        if (path.endsWith("/.") || path.endsWith("/..")) {
            kept.add("");
        }
        return "/" + String.join("/", kept);
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }

    /** Repeats a request once if the server had closed the kept-alive connection, but never after an error status. */
    private static final class RetryClosedConnection extends DefaultHttpRequestRetryStrategy {
        RetryClosedConnection() {
            super(1, TimeValue.ZERO_MILLISECONDS);
        }

        @Override
        public boolean retryRequest(HttpResponse response, int attempts, HttpContext context) {
            return false;
        }
    }
}
