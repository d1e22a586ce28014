<config>
  <luceneMatchVersion>4.10.4</luceneMatchVersion>
  <requestHandler name="/select" class="solr.SearchHandler"/>
  <requestHandler name="/update" class="solr.UpdateRequestHandler"/>
</config>
