#!/usr/bin/env bash
PYTHONPATH=$PWD:$PWD/proto exec python -m tests.service.bystander "$@"
