<?php

declare(strict_types=1);

namespace Stackmeter;

use Exception;
use Slim\Http\Request;
use Slim\Http\Response;
use Slim\Http\Stream;

final class Routes
{
    public function __construct(private string $dataFolder)
    {
    }

    public function health(Request $request, Response $response): Response
    {
        return self::json($response, ['status' => 'ok']);
    }

    public function page(Request $request, Response $response): Response
    {
        return $this->send($response, 'page.html', 'text/html');
    }

    public function record(Request $request, Response $response): Response
    {
        $id = self::whole($request, 'id', 2147483647);
        $record = (new Records())->find($id);
        return $record === null
            ? self::json($response, ['error' => "there is no record $id"], 404)
            : self::json($response, $record);
    }

    public function fibonacci(Request $request, Response $response): Response
    {
        $n = self::whole($request, 'n', 40);
        return self::json($response, ['n' => $n, 'value' => Maths::fibonacci($n)]);
    }

    public function delay(Request $request, Response $response): Response
    {
        $ms = self::whole($request, 'ms', 10000);
        usleep($ms * 1000);
        return self::json($response, ['ms' => $ms]);
    }

    public function primes(Request $request, Response $response): Response
    {
        return self::json($response, Maths::primes(self::whole($request, 'limit', 100000)));
    }

    public function file(Request $request, Response $response): Response
    {
        return $this->send($response, 'large-file.txt', 'text/plain');
    }

    public static function failure(Response $response, Exception $error): Response
    {
        if ($error instanceof BadParameter) {
            return self::json($response, ['error' => $error->getMessage()], 400);
        }
        error_log($error->getMessage());
        return self::json($response, ['error' => 'internal error'], 500);
    }

    private function send(Response $response, string $file, string $type): Response
    {
        return $response
            ->withHeader('Content-Type', "$type; charset=utf-8")
            ->withBody(new Stream(fopen("$this->dataFolder/$file", 'rb')));
    }

    private static function json(Response $response, array $body, int $status = 200): Response
    {
        return $response
            ->withJson($body, $status, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES)
            ->withHeader('Content-Type', 'application/json; charset=utf-8');
    }

    private static function whole(Request $request, string $name, int $most): int
    {
        $text = $request->getAttribute($name);
        if (!preg_match('/\A[0-9]{1,10}\z/', $text) || (int) $text > $most) {
            throw new BadParameter("$name must be a whole number from 0 to $most");
        }
        return (int) $text;
    }
}
