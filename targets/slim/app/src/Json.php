<?php

declare(strict_types=1);

namespace Stackmeter;

use Exception;
use Slim\Http\Response;

/** Answers in JSON. */
final class Json
{
    public static function answer(Response $response, array $body, int $status = 200): Response
    {
        return $response
            ->withJson($body, $status, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES)
            ->withHeader('Content-Type', 'application/json; charset=utf-8');
    }

    public static function failure(Response $response, Exception $error): Response
    {
        if ($error instanceof BadParameter) {
            return self::answer($response, ['error' => $error->getMessage()], 400);
        }
        error_log($error->getMessage());
        return self::answer($response, ['error' => 'internal error'], 500);
    }
}
