use super::{check, findings, stage};
use crate::support::Sandbox;

#[test]
fn imports_of_files_that_the_tree_lacks() {
    check(
        "missing-module",
        r#"
== .gitignore
 /web/secrets.js
== web/cart.ts
 export const cart = 1;
== web/app.ts
+import { cart } from "./cart.js";
!import { tax } from "./tax";
+import key from "./secrets.js";
+import type { Page } from "./$types";
== shop/__init__.py
 pass
== shop/app.py
!from .prices import net
!import shop.stock
+try:
+    from . import speedups
+    from .fast import add
+except ImportError:
+    pass
== src/lib.rs
!mod orders;
+#[path = "other.rs"]
+mod placed;
== go.mod
 module example.com/shop
== main.go
+package main
!import "example.com/shop/billing"
== java/com/shop/App.java
+package com.shop;
!import com.shop.model.Order;
+import java.util.List;
== lib/app.rb
!require_relative "basket"
== c/app.c
+#include <stdio.h>
!#include "ledger.h"
+#include "config.h"
"#,
    );
}

#[test]
fn a_file_on_disk_but_not_staged_blocks_and_names_the_command() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== app.js\n+import './my tax';\n== shop/__init__.py\n pass\n== shop/a.py\n+from .b import c",
    );
    repo.write("my tax.js", "export {};\n");
    repo.write("shop/b.py", "c = 1\n");
    repo.jarvis("review --staged --no-model").exits(1);
    let found = findings(&repo, "missing-module");
    assert!(found.iter().all(|it| it["blocking"] == true));
    assert!(found[0]["message"].as_str().unwrap().ends_with("git add 'my tax.js'"));
    assert!(found[1]["message"].as_str().unwrap().ends_with("git add shop/b.py"));
    repo.git("add -A").ok();
    assert!(findings(&repo, "missing-module").is_empty());
}

#[test]
fn a_python_module_of_one_file_that_was_not_staged_is_no_missing_package() {
    let repo = Sandbox::new();
    stage(
        &repo,
        "\n== pyproject.toml\n [project]\n name = 'shop'\n dependencies = ['requests']\n== tools/main.py\n+import helper\n+helper.run()",
    );
    repo.write("tools/helper.py", "def run():\n    pass\n");
    repo.jarvis("review --staged --no-model")
        .exits(1)
        .says("git add tools/helper.py")
        .omits("pyproject");
}

#[test]
fn importers_of_a_deleted_file() {
    check(
        "missing-module",
        r#"
== web/tax.js
-export const rate = 1;
== web/app.js
?import { rate } from "./tax";
== other/tax.js
 export const rate = 2;
== other/app.js
 import { rate } from "./tax";
== shop/__init__.py
 pass
== shop/stock.py
-count = 0
== tests/test_stock.py
?from shop import stock
== src/orders.rs
-pub struct Order;
== src/lib.rs
?mod orders;
"#,
    );
}

#[test]
fn packages_that_no_manifest_lists() {
    check(
        "undeclared-dependency",
        r#"
== package.json
 {"dependencies": {"@shop/ui": "1"}}
== app.js
+import ui from "@shop/ui/button";
+import fs from "fs/promises";
!import pad from "left-pad";
== requirements.txt
 PyYAML
 Pillow
== helpers.py
 pass
== app.py
+import json, yaml, PIL, helpers
!import requests
== Cargo.toml
 [dependencies]
 serde-json = "1"
== src/lib.rs
+use serde_json::Value;
+use std::fs;
!use rand::Rng;
== go.mod
 module example.com/shop
 require example.com/money v1.0.0
== main.go
+package main
+import "example.com/money/round"
!import "example.com/clock"
== Gemfile
 gem "rack"
== app.rb
+require "rack/utils"
+require "json"
!require "nokogiri"
"#,
    );
}

#[test]
fn names_that_a_module_does_not_have() {
    check(
        "unknown-member",
        r#"
== cart.ts
 export const total = 1;
== all.ts
 export * from "./cart";
== app.ts
!import { total, subtotal } from "./cart";
+import { anything } from "./all";
== shop/prices.py
 net = 1
== shop/app.py
!from .prices import net, gross
== src/orders.rs
 pub struct Order;
== src/lib.rs
 mod orders;
!use crate::orders::{Order, Refund};
== go.mod
 module example.com/shop
== tax/tax.go
 package tax
 func Rate() {}
== main.go
 package main
 import "example.com/shop/tax"
+func a() { tax.Rate() }
!func b() { tax.Band() }
== shop/Keys.java
 package shop;
 class Keys { static int NAME; }
== shop/App.java
 package shop;
+class One { int a = Keys.NAME; }
!class Two { int a = Keys.PRICE; }
"#,
    );
}
